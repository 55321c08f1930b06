eofcast_layer(evolve core)
