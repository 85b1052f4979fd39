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
set_source_files_properties(support/main.cpp PROPERTIES COMPILE_OPTIONS -O0)
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC repdiff_io Catch2::Catch2)

# repdiff_test(NAME SOURCES ... LIBRARIES ...) builds NAME_test and registers it with CTest.
function(repdiff_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  repdiff_program(${name}_test ${arg_SOURCES})
  target_link_libraries(${name}_test PRIVATE test_support ${arg_LIBRARIES})
  # Catch2's macros take the optimiser several times longer than the tests take to run.
  target_compile_options(${name}_test PRIVATE -O0)
  add_test(NAME ${name} COMMAND ${name}_test)
  # Which HDF5 plugins the machine has must not matter: some leak, or turn on flushing to zero.
  set_tests_properties(${name} PROPERTIES ENVIRONMENT HDF5_PLUGIN_PRELOAD=::)
endfunction()

# The hidden cases of NAME_test that need the public files, and are skipped without them.
function(repdiff_corpus_test name)
  add_test(NAME ${name}_corpus COMMAND ${name}_test [corpus])
  set_tests_properties(${name}_corpus PROPERTIES ENVIRONMENT HDF5_PLUGIN_PRELOAD=::
                       SKIP_REGULAR_EXPRESSION "REPDIFF_EXTRA_DATA is not set")
endfunction()

add_subdirectory(kernel)
add_subdirectory(grib)
add_subdirectory(hdf5)
add_subdirectory(netcdf)
add_subdirectory(engine)
add_subdirectory(views)
add_subdirectory(${PROJECT_SOURCE_DIR}/testdata testdata)

add_executable(example_host_test ${PROJECT_SOURCE_DIR}/examples/library/host_test.cpp)
target_link_libraries(example_host_test PRIVATE repdiff::core)
add_test(NAME example COMMAND example_host_test)
if(NOT REPDIFF_SANITIZE)
  add_test(NAME package COMMAND ${CMAKE_COMMAND} -DBUILD=${PROJECT_BINARY_DIR}
    -DSOURCE=${PROJECT_SOURCE_DIR} -DGENERATOR=${CMAKE_GENERATOR} -DCOMPILER=${CMAKE_CXX_COMPILER}
    -P ${CMAKE_CURRENT_SOURCE_DIR}/package.cmake)
endif()

# The first python3 on the PATH is often not the one that the system's packages serve.
function(has_test_modules result python)
  execute_process(COMMAND ${python} -c "import eccodes, h5py, jsonschema, markdown_it, netCDF4, pytest, yaml"
                  RESULT_VARIABLE failed OUTPUT_QUIET ERROR_QUIET)
  if(failed)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()
find_program(REPDIFF_PYTHON python3 VALIDATOR has_test_modules REQUIRED)
set(environment REPDIFF=$<TARGET_FILE:repdiff>)
if(TARGET repdiff-mpi)
  add_test(NAME mpi COMMAND ${REPDIFF_PYTHON} -B -m pytest -q -rs ${CMAKE_CURRENT_SOURCE_DIR}/mpi)
  set_tests_properties(mpi PROPERTIES ENVIRONMENT "${environment};MPIEXEC=${MPIEXEC_EXECUTABLE}")
endif()
if(REPDIFF_SANITIZE)
  list(APPEND environment REPDIFF_SANITIZED=1)
endif()
foreach(folder arrays calibrate corpus cli python reports docs strictness)
  add_test(NAME ${folder} COMMAND ${REPDIFF_PYTHON} -B -m pytest -q -rs ${CMAKE_CURRENT_SOURCE_DIR}/${folder})
  set_tests_properties(${folder} PROPERTIES ENVIRONMENT "${environment}")
endforeach()
