eofcast_test(nn eofcast_nn)
# Finite differences run the plain network thousands of times.
set_source_files_properties(plain_network.cpp PROPERTIES COMPILE_OPTIONS -O2 SKIP_PRECOMPILE_HEADERS ON)
