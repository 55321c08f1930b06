# Apart from the readers' suite, which then builds without the pipeline.
eofcast_test(properties eofcast_io eofcast_study PkgConfig::netcdf PkgConfig::zlib ${EOFCAST_ECCODES_LIBRARY})
target_sources(test_properties PRIVATE ../readers/fixtures.cpp)
target_include_directories(test_properties SYSTEM PRIVATE ${EOFCAST_ECCODES_INCLUDE})
