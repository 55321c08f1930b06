eofcast_test(evolve eofcast_evolve)
