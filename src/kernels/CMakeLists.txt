eofcast_layer(kernels core)
