# `cmake --install`: the program, and the library as a package for find_package(eofcast). CPack makes a .deb of the
# program alone.
include(CMakePackageConfigHelpers)

install(TARGETS eofcast_cli COMPONENT program)
install(FILES README.md LICENSE TYPE DOC COMPONENT program)
install(FILES src/report/page/notices.txt TYPE DOC COMPONENT program)
install(DIRECTORY docs examples TYPE DOC COMPONENT program)

add_library(eofcast INTERFACE)
add_library(eofcast::eofcast ALIAS eofcast)
target_link_libraries(eofcast INTERFACE eofcast_app)
list(TRANSFORM eofcast_layers PREPEND eofcast_ OUTPUT_VARIABLE libraries)
install(TARGETS eofcast ${libraries} EXPORT eofcast ARCHIVE DESTINATION ${CMAKE_INSTALL_LIBDIR}/eofcast COMPONENT library)
install(DIRECTORY src/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/eofcast COMPONENT library FILES_MATCHING PATTERN *.hpp
        PATTERN cli EXCLUDE)

# The libraries are static, so their users must find the same pkg-config modules.
set(EOFCAST_PKG_CONFIG_CALLS "")
foreach(library ${libraries})
  get_target_property(links ${library} LINK_LIBRARIES)
  foreach(link ${links})
    if(link MATCHES "^PkgConfig::(.+)")
      string(APPEND EOFCAST_PKG_CONFIG_CALLS
             "pkg_check_modules(${CMAKE_MATCH_1} REQUIRED QUIET IMPORTED_TARGET ${CMAKE_MATCH_1})\n")
    endif()
  endforeach()
endforeach()

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/eofcast)
configure_file(cmake/eofcastConfig.cmake.in eofcastConfig.cmake @ONLY)
# A program that was written for an earlier release still builds, if it keeps to app/run.hpp and app/operate.hpp.
write_basic_package_version_file(eofcastConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT eofcast NAMESPACE eofcast:: FILE eofcastTargets.cmake DESTINATION ${package_folder} COMPONENT library)
install(FILES ${PROJECT_BINARY_DIR}/eofcastConfig.cmake ${PROJECT_BINARY_DIR}/eofcastConfigVersion.cmake
        DESTINATION ${package_folder} COMPONENT library)

set(CPACK_GENERATOR DEB)
set(CPACK_INSTALL_CMAKE_PROJECTS ${PROJECT_BINARY_DIR} eofcast program /)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The eofcast contributors")
set(CPACK_PACKAGE_DESCRIPTION "Goes from a record of observations to a forecast, its hindcast scores and a report.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libeccodes-data, libudunits2-data")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS ca-certificates)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS gmt-dcw)
include(CPack)
