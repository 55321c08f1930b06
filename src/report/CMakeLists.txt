find_package(nlohmann_json REQUIRED)
find_file(EOFCAST_D3 d3.min.js PATHS /usr/share/nodejs/d3/dist /usr/lib/nodejs/d3/dist REQUIRED DOC "D3, from node-d3")
find_file(EOFCAST_GSHHG binned_GSHHS_l.nc PATHS /usr/share/gmt-gshhg REQUIRED DOC "Coastlines, from gmt-gshhg-low")
find_file(EOFCAST_BORDERS binned_border_l.nc PATHS /usr/share/gmt-gshhg REQUIRED DOC "Borders, from gmt-gshhg-low")
pkg_check_modules(coastline_netcdf REQUIRED IMPORTED_TARGET netcdf)

eofcast_layer(report verify transform)
target_link_libraries(eofcast_report PRIVATE $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)

# The tool runs at build time, and is no part of the library.
get_target_property(sources eofcast_report SOURCES)
list(REMOVE_ITEM sources ${CMAKE_CURRENT_SOURCE_DIR}/tools/coastlines.cpp)
set_target_properties(eofcast_report PROPERTIES SOURCES "${sources}")
add_executable(eofcast_coastlines tools/coastlines.cpp)
eofcast_options(eofcast_coastlines)
target_link_libraries(eofcast_coastlines PRIVATE PkgConfig::coastline_netcdf)
add_custom_command(OUTPUT coastlines.json COMMAND eofcast_coastlines ${EOFCAST_GSHHG} coastlines.json
                   DEPENDS eofcast_coastlines ${EOFCAST_GSHHG} VERBATIM)
add_custom_command(OUTPUT borders.json COMMAND eofcast_coastlines ${EOFCAST_BORDERS} borders.json
                   DEPENDS eofcast_coastlines ${EOFCAST_BORDERS} VERBATIM)

file(GLOB page CONFIGURE_DEPENDS page/*)
add_custom_command(OUTPUT assets.cpp
                   COMMAND ${CMAKE_COMMAND} -DPAGE=${CMAKE_CURRENT_SOURCE_DIR}/page -DD3=${EOFCAST_D3}
                           -P ${CMAKE_CURRENT_SOURCE_DIR}/tools/embed.cmake
                   DEPENDS tools/embed.cmake ${page} ${EOFCAST_D3} ${CMAKE_CURRENT_BINARY_DIR}/coastlines.json
                           ${CMAKE_CURRENT_BINARY_DIR}/borders.json VERBATIM)
target_sources(eofcast_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/assets.cpp)
eofcast_compile_quickly(report)
