eofcast_layer(study transform learn verify evolve)
eofcast_vectorise(study)
