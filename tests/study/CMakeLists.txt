eofcast_test(study eofcast_study)
