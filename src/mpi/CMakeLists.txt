add_library(repdiff_ranks STATIC ranks.cpp transport.cpp wire.cpp)
target_link_libraries(repdiff_ranks PUBLIC repdiff_cli PRIVATE MPI::MPI_C cereal::cereal)
target_compile_definitions(repdiff_ranks PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
# Optimising its templates takes far longer than they ever run.
set_source_files_properties(wire.cpp PROPERTIES COMPILE_OPTIONS -O1)

repdiff_program(repdiff-mpi main.cpp)
target_link_libraries(repdiff-mpi PRIVATE repdiff_ranks)
add_dependencies(repdiff_programs repdiff-mpi)
install(TARGETS repdiff-mpi)
