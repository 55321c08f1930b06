eofcast_layer(io data)
eofcast_vectorise(io)

set(modules blosc freexl hdf5 icu-i18n icu-uc libarchive libcrypto libcurl libisal liblz4 libtiff-4 libzstd netcdf proj
            pugixml shapelib zlib)
list(TRANSFORM modules PREPEND PkgConfig::)
target_link_libraries(eofcast_io PRIVATE ${modules} Iconv::Iconv $<BUILD_INTERFACE:Boost::headers>
                      $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
foreach(name ECCODES GEOTIFF UDUNITS2)
  target_include_directories(eofcast_io SYSTEM PRIVATE ${EOFCAST_${name}_INCLUDE})
  target_link_libraries(eofcast_io PRIVATE ${EOFCAST_${name}_LIBRARY})
endforeach()
# Their headers define macros with common names.
set_source_files_properties(output/geotiff.cpp shapes/shapefile.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
