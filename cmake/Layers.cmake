# Warnings and code generation shared by every target of the project.
function(eofcast_options target)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow -Wno-missing-field-initializers
                         -fno-math-errno -fno-semantic-interposition $<$<BOOL:${EOFCAST_WERROR}>:-Werror>)
  # As on x86-64. A compiler that fuses multiply-adds does so in some passes of a loop and not in others, so a value's
  # bits would depend on the length of the record.
  if(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    target_compile_options(${target} PRIVATE -ffp-contract=off -fsigned-char)
  endif()
endfunction()

# Reading these takes a third of the time that a typical file takes to compile.
set(eofcast_common_headers <algorithm> <array> <cmath> <filesystem> <functional> <map> <memory> <mutex> <numeric>
                           <optional> <set> <span> <string> <variant> <vector> <fmt/core.h>)

# Lets a target, and those that link it, include the current folder's headers as "<name>/header.hpp". Its include path
# holds a link to that folder and nothing else, so a header of a layer that is not linked is not found.
function(eofcast_headers target name)
  set(folder ${PROJECT_BINARY_DIR}/include/${name})
  file(MAKE_DIRECTORY ${folder})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${folder}/${name} SYMBOLIC)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${folder}>
                             $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/eofcast>)
endfunction()

# One static library, eofcast_<name>, from every source under the current folder. The other arguments name the
# layers that it may use.
function(eofcast_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.hpp)
  add_library(eofcast_${name} STATIC ${sources})
  set_target_properties(eofcast_${name} PROPERTIES LINKER_LANGUAGE CXX EXPORT_NAME ${name})
  set_target_properties(eofcast_${name} PROPERTIES UNITY_BUILD ${EOFCAST_UNITY} UNITY_BUILD_BATCH_SIZE 16)
  eofcast_headers(eofcast_${name} ${name})
  target_compile_features(eofcast_${name} PUBLIC cxx_std_20)
  eofcast_options(eofcast_${name})
  target_precompile_headers(eofcast_${name} PRIVATE ${eofcast_common_headers})
  foreach(layer ${ARGN})
    target_link_libraries(eofcast_${name} PUBLIC eofcast_${layer})
  endforeach()
endfunction()

# For layers whose plain loops over locations are hot: GCC vectorises few of them at -O2.
function(eofcast_vectorise name)
  target_compile_options(eofcast_${name} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fvect-cost-model=dynamic>)
endfunction()

# For layers that only pass work on, where optimising further would cost build time and gain nothing.
function(eofcast_compile_quickly name)
  target_compile_options(eofcast_${name} PRIVATE $<$<CONFIG:Release>:-O1>)
endfunction()
