eofcast_layer(data core)
