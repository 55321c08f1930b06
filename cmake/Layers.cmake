# Warnings and code generation shared by every target of the project.
function(eofcast_options target)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow -Wno-missing-field-initializers
                         -fno-math-errno -fno-semantic-interposition $<$<BOOL:${EOFCAST_WERROR}>:-Werror>)
endfunction()

# One static library, eofcast_<name>, from every source under the current folder. The other arguments name the
# layers that it may use.
function(eofcast_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.hpp)
  add_library(eofcast_${name} STATIC ${sources})
  set_target_properties(eofcast_${name} PROPERTIES LINKER_LANGUAGE CXX EXPORT_NAME ${name})
  target_include_directories(eofcast_${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src>
                             $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/eofcast>)
  target_compile_features(eofcast_${name} PUBLIC cxx_std_20)
  eofcast_options(eofcast_${name})
  foreach(layer ${ARGN})
    target_link_libraries(eofcast_${name} PUBLIC eofcast_${layer})
  endforeach()
endfunction()

# For layers whose plain loops over locations are hot: GCC vectorises few of them at -O2.
function(eofcast_vectorise name)
  target_compile_options(eofcast_${name} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fvect-cost-model=dynamic>)
endfunction()
