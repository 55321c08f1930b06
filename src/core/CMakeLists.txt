eofcast_layer(core)
eofcast_vectorise(core)
target_include_directories(eofcast_core SYSTEM PRIVATE ${EOFCAST_LAPACKE_INCLUDE})
target_link_libraries(eofcast_core PUBLIC fmt::fmt Threads::Threads
                      PRIVATE TBB::tbb PkgConfig::openblas ${EOFCAST_LAPACKE_LIBRARY} ${CMAKE_DL_LIBS}
                              $<BUILD_INTERFACE:Boost::headers>)
# Since fmt 12, the light header fmt/core.h has fmt::format only on request.
if(fmt_VERSION VERSION_GREATER_EQUAL 12)
  target_compile_definitions(eofcast_core PUBLIC FMT_DEPRECATED_HEAVY_CORE)
endif()

if(NOT CMAKE_SYSTEM_NAME STREQUAL Linux)
  message(FATAL_ERROR "eofcast has no port to ${CMAKE_SYSTEM_NAME}. src/core/platform.hpp says what one must supply.")
endif()
set_source_files_properties(linux/hidden_cores.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# For a module, which would otherwise offer every function of the layers to the program that loads it.
set(EOFCAST_HIDE_LIBRARIES LINKER:--exclude-libs,ALL PARENT_SCOPE)
