eofcast_layer(app study io report)
