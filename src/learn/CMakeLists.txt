eofcast_layer(learn data transform nn evolve)
eofcast_vectorise(learn)
