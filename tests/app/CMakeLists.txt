eofcast_test(app eofcast_app)
