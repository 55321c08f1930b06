eofcast_layer(transform data)
eofcast_vectorise(transform)
