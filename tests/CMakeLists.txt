find_package(GTest REQUIRED)
include(GoogleTest)

# One program, test_<folder>, from the sources of the current folder. The other arguments are libraries to link.
function(eofcast_test name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_executable(test_${name} ${sources})
  eofcast_options(test_${name})
  # Tests spend their time in the library, so optimising their own code only slows the build.
  target_compile_options(test_${name} PRIVATE -O0)
  target_precompile_headers(test_${name} PRIVATE ${eofcast_common_headers} <gtest/gtest.h>)
  target_include_directories(test_${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(test_${name} PRIVATE ${ARGN} GTest::gtest_main)
  gtest_discover_tests(test_${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} DISCOVERY_MODE PRE_TEST
                       DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES PROPERTIES LABELS ${name})
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
if(EOFCAST_KERNELS_ONLY)
  set(suites nn/CMakeLists.txt)
endif()
foreach(suite ${suites})
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
