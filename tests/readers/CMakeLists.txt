eofcast_test(readers eofcast_io PkgConfig::netcdf PkgConfig::zlib ${EOFCAST_ECCODES_LIBRARY}
             nlohmann_json::nlohmann_json)
target_include_directories(test_readers SYSTEM PRIVATE ${EOFCAST_ECCODES_INCLUDE})
