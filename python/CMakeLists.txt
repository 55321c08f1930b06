find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(eofcast_python NB_SUPPRESS_WARNINGS bindings.cpp)
eofcast_options(eofcast_python)
target_link_libraries(eofcast_python PRIVATE eofcast_commands)
target_link_options(eofcast_python PRIVATE ${EOFCAST_HIDE_LIBRARIES})
set_target_properties(eofcast_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY eofcast)

# With these links, build/python is a folder from which the package can be imported.
file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} eofcast/*.py)
file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/eofcast)
foreach(module ${modules})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${module} ${CMAKE_CURRENT_BINARY_DIR}/${module} SYMBOLIC)
endforeach()

install(TARGETS eofcast_python LIBRARY DESTINATION eofcast COMPONENT python EXCLUDE_FROM_ALL)

# A self-contained wheel carries its libraries, and so must carry the files that they read.
option(EOFCAST_BUNDLE "Put the UDUNITS database and the ecCodes definitions in the package" OFF)
if(EOFCAST_BUNDLE)
  find_path(EOFCAST_UNITS_DATABASE udunits2.xml PATHS /usr/share/xml/udunits /usr/share/udunits REQUIRED)
  find_path(EOFCAST_GRIB_DEFINITIONS boot.def PATHS /usr/share/eccodes/definitions REQUIRED)
  install(DIRECTORY ${EOFCAST_UNITS_DATABASE}/ DESTINATION eofcast/share/udunits COMPONENT python EXCLUDE_FROM_ALL)
  install(DIRECTORY ${EOFCAST_GRIB_DEFINITIONS}/ DESTINATION eofcast/share/eccodes COMPONENT python EXCLUDE_FROM_ALL
          PATTERN bufr EXCLUDE)
  # tools/wheel_licences.py adds the licences of all that comes from Debian.
  file(GLOB_RECURSE nanobind_licence ${nanobind_ROOT}/../../nanobind-*.dist-info/LICENSE)
  install(FILES ${nanobind_licence} DESTINATION ${SKBUILD_METADATA_DIR}/licenses/bundled RENAME nanobind.txt
          COMPONENT python EXCLUDE_FROM_ALL)
  # nanobind compiles in robin_map, whose licence it carries only as the first comment of each header.
  file(READ ${nanobind_ROOT}/../ext/robin_map/include/tsl/robin_map.h header)
  string(FIND "${header}" "#ifndef" licence_length)
  string(SUBSTRING "${header}" 0 ${licence_length} licence)
  file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/robin_map.txt "${licence}")
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/robin_map.txt DESTINATION ${SKBUILD_METADATA_DIR}/licenses/bundled
          COMPONENT python EXCLUDE_FROM_ALL)
endif()
