eofcast_layer(verify data)
eofcast_vectorise(verify)
