eofcast_test(steps eofcast_study)
