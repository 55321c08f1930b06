cmake_minimum_required(VERSION 3.22)
project(eofcast VERSION 0.1.0 DESCRIPTION "Verified forecasts of ocean and climate variables" LANGUAGES C CXX)

option(EOFCAST_TESTS "Build the tests" ON)
option(EOFCAST_MPI "Share searches among processes, if MPI is installed" ON)
option(EOFCAST_WERROR "Treat compiler warnings as errors" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

include(GNUInstallDirs)
include(cmake/Layers.cmake)
find_package(PkgConfig REQUIRED)

foreach(layer core data io kernels nn evolve transform learn verify study report app cli)
  add_subdirectory(src/${layer})
endforeach()

if(EOFCAST_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

add_subdirectory(bench)
