eofcast_test(verify eofcast_report)
