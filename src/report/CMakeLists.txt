eofcast_layer(report verify)
