find_package(nlohmann_json REQUIRED)
pkg_check_modules(netcdf REQUIRED IMPORTED_TARGET GLOBAL netcdf)
pkg_check_modules(hdf5 REQUIRED IMPORTED_TARGET GLOBAL hdf5)
pkg_check_modules(udunits REQUIRED IMPORTED_TARGET GLOBAL udunits)
pkg_check_modules(libcurl REQUIRED IMPORTED_TARGET GLOBAL libcurl)
foreach(module blosc freexl libarchive liblz4 libzstd pugixml zlib)
  pkg_check_modules(${module} REQUIRED IMPORTED_TARGET GLOBAL ${module})
  list(APPEND container_libraries PkgConfig::${module})
endforeach()
set(EOFCAST_CONTAINER_LIBRARIES ${container_libraries} CACHE INTERNAL "For archives, workbooks and Zarr")
pkg_check_modules(proj REQUIRED IMPORTED_TARGET GLOBAL proj)
# libcsv and libgeotiff have no pkg-config file, and Debian's for ecCodes names folders that do not exist.
find_library(EOFCAST_CSV_LIBRARY csv REQUIRED)
find_library(EOFCAST_ECCODES_LIBRARY eccodes REQUIRED)
find_path(EOFCAST_ECCODES_INCLUDE eccodes.h REQUIRED)
pkg_check_modules(libtiff REQUIRED IMPORTED_TARGET GLOBAL libtiff-4)
pkg_check_modules(shapelib REQUIRED IMPORTED_TARGET GLOBAL shapelib)
find_library(EOFCAST_GEOTIFF_LIBRARY geotiff REQUIRED)
find_path(EOFCAST_GEOTIFF_INCLUDE geotiffio.h PATH_SUFFIXES geotiff libgeotiff REQUIRED)

eofcast_layer(io data)
eofcast_vectorise(io)
target_include_directories(eofcast_io SYSTEM PRIVATE ${EOFCAST_ECCODES_INCLUDE} ${EOFCAST_GEOTIFF_INCLUDE})
target_link_libraries(eofcast_io PRIVATE PkgConfig::netcdf PkgConfig::hdf5 PkgConfig::udunits PkgConfig::libcurl
                      PkgConfig::proj ${container_libraries} PkgConfig::shapelib ${EOFCAST_GEOTIFF_LIBRARY} PkgConfig::libtiff
                      ${EOFCAST_CSV_LIBRARY} ${EOFCAST_ECCODES_LIBRARY} $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)

pkg_check_modules(icu REQUIRED IMPORTED_TARGET GLOBAL icu-i18n)
pkg_check_modules(icu_core REQUIRED IMPORTED_TARGET GLOBAL icu-uc)
target_link_libraries(eofcast_io PRIVATE PkgConfig::icu PkgConfig::icu_core)
# Their headers define macros with common names.
set_source_files_properties(output/geotiff.cpp shapes/shapefile.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
