eofcast_test(data eofcast_data)
