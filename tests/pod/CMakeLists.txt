eofcast_test(pod eofcast_transform)
