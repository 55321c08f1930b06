eofcast_test(seasonal eofcast_study)
