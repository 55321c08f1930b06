# The commands are a library, since the Python package offers them too.
add_library(eofcast_commands STATIC commands.cpp terminal.cpp)
eofcast_options(eofcast_commands)
eofcast_headers(eofcast_commands cli)
target_link_libraries(eofcast_commands PUBLIC eofcast_app PRIVATE CLI11::CLI11)
# Parsing a command line takes no time, and optimising the parser takes much.
set_source_files_properties(commands.cpp PROPERTIES COMPILE_OPTIONS -O0)

add_executable(eofcast_cli program/main.cpp)
eofcast_options(eofcast_cli)
target_link_libraries(eofcast_cli PRIVATE eofcast_commands)
set_target_properties(eofcast_cli PROPERTIES OUTPUT_NAME eofcast RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

if(EOFCAST_MPI)
  find_package(MPI COMPONENTS C)
endif()
if(EOFCAST_MPI AND MPI_C_FOUND)
  target_sources(eofcast_cli PRIVATE program/mpi_team.cpp)
  target_compile_definitions(eofcast_cli PRIVATE EOFCAST_WITH_MPI OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
  target_link_libraries(eofcast_cli PRIVATE MPI::MPI_C)
endif()
