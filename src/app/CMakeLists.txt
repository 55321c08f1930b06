find_package(tomlplusplus REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)

eofcast_layer(app study io report)
target_link_libraries(eofcast_app PRIVATE tomlplusplus::tomlplusplus $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
set_source_files_properties(provenance.cpp PROPERTIES COMPILE_DEFINITIONS EOFCAST_VERSION="${PROJECT_VERSION}")
# For the checksums and the compression of io/output.
pkg_check_modules(libisal REQUIRED IMPORTED_TARGET GLOBAL libisal)
target_link_libraries(eofcast_io PRIVATE OpenSSL::Crypto PkgConfig::libisal)
eofcast_compile_quickly(app)
