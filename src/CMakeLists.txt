# The kernel, the rules and the public interface.
add_library(
  repdiff_core STATIC
  model/box.cpp model/dtype.cpp model/file_series.cpp model/numeral.cpp model/result.cpp
  model/sketch.cpp model/text.cpp
  api/comparison.cpp api/on_device.cpp api/reductions.cpp
  kernel/accumulator.cpp kernel/exact_sum.cpp kernel/grid.cpp kernel/kernel.cpp kernel/scalar.cpp
  kernel/sketch.cpp kernel/summary.cpp kernel/wide.cpp kernel/cuda/totals.cpp
  judge/conditions.cpp judge/floats.cpp judge/grid.cpp judge/values.cpp plan/rule.cpp judge/statistics.cpp)
add_library(repdiff::core ALIAS repdiff_core)
set_target_properties(repdiff_core PROPERTIES EXPORT_NAME core POSITION_INDEPENDENT_CODE ON)
target_compile_features(repdiff_core INTERFACE cxx_std_20)
target_include_directories(repdiff_core PRIVATE . PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

if(hwy_FOUND)
  target_sources(repdiff_core PRIVATE kernel/simd/simd.cpp)
  # Highway has it include itself, once for each target.
  set_source_files_properties(kernel/simd/simd.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  target_link_libraries(repdiff_core PRIVATE hwy::hwy)
else()
  message(WARNING "Highway was not found: the CPU kernel will be scalar, and far slower")
  target_sources(repdiff_core PRIVATE kernel/simd/without_highway.cpp)
endif()

if(REPDIFF_CUDA)
  target_sources(repdiff_core PRIVATE kernel/cuda/launch.cu kernel/cuda/resident.cpp
                                      kernel/cuda/streamed.cpp)
  # The static runtime looks for a driver only when it is first called.
  target_link_libraries(repdiff_core PRIVATE CUDA::cudart_static)
else()
  target_sources(repdiff_core PRIVATE kernel/cuda/without_cuda.cpp)
endif()

# The core with its private headers, for the rest of this project.
add_library(repdiff_internals INTERFACE)
target_include_directories(repdiff_internals INTERFACE .)
target_link_libraries(repdiff_internals INTERFACE repdiff_core)

if(NOT REPDIFF_KERNEL_ONLY)
  add_subdirectory(array)
  add_subdirectory(dataset)
  add_subdirectory(formats)
  add_subdirectory(options)
  add_subdirectory(adapt)
  add_subdirectory(plan)
  add_subdirectory(execute)
  add_subdirectory(judge)
  add_subdirectory(engine)
  add_subdirectory(driver)
  add_subdirectory(calibrate)
  add_subdirectory(policy)
  add_subdirectory(report)
  add_subdirectory(cli)
  if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
    add_subdirectory(rounding)
  endif()
  if(REPDIFF_MPI AND MPI_C_FOUND AND cereal_FOUND)
    add_subdirectory(mpi)
  endif()
endif()
