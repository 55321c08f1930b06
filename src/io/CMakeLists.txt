eofcast_layer(io data)
