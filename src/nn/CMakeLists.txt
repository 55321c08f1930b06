eofcast_layer(nn kernels)
