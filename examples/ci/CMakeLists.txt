# A project of its own that tests a model's output with an installed repdiff:
#   cmake -S examples/ci -B example -DCMAKE_PREFIX_PATH=PREFIX && ctest --test-dir example
cmake_minimum_required(VERSION 3.22)
project(forecast LANGUAGES NONE)
enable_testing()
find_package(repdiff REQUIRED)

# A copy stands in for the model. With bug.nc here, the comparison fails.
set(SAMPLE new.nc CACHE STRING "The file of testdata/ that the model writes")
add_test(NAME forecast
         COMMAND ${CMAKE_COMMAND} -E copy ${PROJECT_SOURCE_DIR}/../../testdata/${SAMPLE} forecast.nc)

repdiff_add_test(NAME forecast-values AFTER forecast
                 REFERENCE ../../testdata/old.nc RESULT forecast.nc OPTIONS --fail-on-nan)
