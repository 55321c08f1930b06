# One program, bench_<name>, for each <name>.cpp. None is part of the default build.
file(GLOB benchmarks CONFIGURE_DEPENDS *.cpp)
foreach(source ${benchmarks})
  cmake_path(GET source STEM name)
  add_executable(bench_${name} EXCLUDE_FROM_ALL ${source})
  eofcast_options(bench_${name})
  target_link_libraries(bench_${name} PRIVATE $<IF:$<STREQUAL:${name},training_step>,eofcast_nn,eofcast_study>)
endforeach()
