add_library(kernel_samples STATIC kernel/samples.cpp)
target_include_directories(kernel_samples PUBLIC .)
target_link_libraries(kernel_samples PUBLIC repdiff_internals)

if(REPDIFF_CUDA)
  add_executable(gpu_check gpu/gpu_check.cpp)
  target_link_libraries(gpu_check PRIVATE kernel_samples CUDA::cudart_static)
  add_test(NAME gpu COMMAND gpu_check)
  set_tests_properties(gpu PROPERTIES SKIP_RETURN_CODE 77)
endif()
if(REPDIFF_KERNEL_ONLY)
  return()
endif()

find_package(Catch2 REQUIRED)

add_library(test_support STATIC support/main.cpp support/read.cpp support/scratch.cpp)
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC repdiff_io Catch2::Catch2)

# repdiff_test(NAME SOURCES ... LIBRARIES ...) builds NAME_test and registers it with CTest.
function(repdiff_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(${name}_test ${arg_SOURCES})
  target_link_libraries(${name}_test PRIVATE test_support ${arg_LIBRARIES})
  # Catch2's macros take the optimiser several times longer than the tests take to run.
  target_compile_options(${name}_test PRIVATE -O0)
  add_test(NAME ${name} COMMAND ${name}_test)
endfunction()

add_subdirectory(kernel)
add_subdirectory(grib)
add_subdirectory(hdf5)
add_subdirectory(netcdf)
