find_package(fmt REQUIRED)
find_package(TBB REQUIRED)
pkg_check_modules(openblas REQUIRED IMPORTED_TARGET GLOBAL openblas)
pkg_check_modules(lapacke REQUIRED IMPORTED_TARGET GLOBAL lapacke)

eofcast_layer(core)
eofcast_vectorise(core)
target_link_libraries(eofcast_core PUBLIC fmt::fmt PRIVATE TBB::tbb PkgConfig::openblas PkgConfig::lapacke)
