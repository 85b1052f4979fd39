add_library(bench_workloads STATIC workloads.cpp)
target_link_libraries(bench_workloads PUBLIC repdiff_internals)

add_executable(bench_kernel kernel.cpp)
target_link_libraries(bench_kernel PRIVATE bench_workloads)
find_library(OPENBLAS_LIBRARY openblas)
if(OPENBLAS_LIBRARY)
  target_link_libraries(bench_kernel PRIVATE ${OPENBLAS_LIBRARY})
  target_compile_definitions(bench_kernel PRIVATE REPDIFF_HAVE_BLAS)
endif()

add_executable(bench_library library.cpp)
target_link_libraries(bench_library PRIVATE repdiff::core)

if(REPDIFF_CUDA)
  add_executable(bench_gpu gpu.cpp)
  target_link_libraries(bench_gpu PRIVATE bench_workloads CUDA::cudart_static)
endif()

if(TARGET repdiff_ranks)
  add_executable(bench_coordinator coordinator.cpp)
  target_link_libraries(bench_coordinator PRIVATE repdiff_ranks)
endif()
