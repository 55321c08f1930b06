eofcast_test(search eofcast_study)
