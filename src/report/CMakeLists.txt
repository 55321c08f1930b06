set(shores ${EOFCAST_GSHHG_FOLDER}/binned_GSHHS_l.nc)
set(borders ${EOFCAST_GSHHG_FOLDER}/binned_border_l.nc)
# Each comes after those that it uses.
set(d3 array collection color format interpolate time time-format scale scale-chromatic selection path shape axis geo)
list(TRANSFORM d3 REPLACE ".+" "${EOFCAST_D3_MODULES}/d3-\\0/dist/d3-\\0.min.js")

eofcast_layer(report verify transform)
target_link_libraries(eofcast_report PRIVATE $<BUILD_INTERFACE:nlohmann_json::nlohmann_json> $<BUILD_INTERFACE:Boost::headers>)

# The tool runs at build time, and is no part of the library.
get_target_property(sources eofcast_report SOURCES)
list(REMOVE_ITEM sources ${CMAKE_CURRENT_SOURCE_DIR}/tools/coastlines.cpp)
set_target_properties(eofcast_report PROPERTIES SOURCES "${sources}")
add_executable(eofcast_coastlines tools/coastlines.cpp)
eofcast_options(eofcast_coastlines)
target_link_libraries(eofcast_coastlines PRIVATE PkgConfig::netcdf)
add_custom_command(OUTPUT coastlines.json COMMAND eofcast_coastlines ${shores} coastlines.json
                   DEPENDS eofcast_coastlines ${shores} VERBATIM)
add_custom_command(OUTPUT borders.json COMMAND eofcast_coastlines ${borders} borders.json
                   DEPENDS eofcast_coastlines ${borders} VERBATIM)

file(GLOB page CONFIGURE_DEPENDS page/*)
add_custom_command(OUTPUT assets.cpp
                   COMMAND ${CMAKE_COMMAND} -DPAGE=${CMAKE_CURRENT_SOURCE_DIR}/page "-DD3=${d3}"
                           -P ${CMAKE_CURRENT_SOURCE_DIR}/tools/embed.cmake
                   DEPENDS tools/embed.cmake ${page} ${d3} ${CMAKE_CURRENT_BINARY_DIR}/coastlines.json
                           ${CMAKE_CURRENT_BINARY_DIR}/borders.json VERBATIM)
target_sources(eofcast_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/assets.cpp)
eofcast_compile_quickly(report)
