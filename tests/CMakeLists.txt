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

add_subdirectory(grib)
add_subdirectory(hdf5)
add_subdirectory(netcdf)
