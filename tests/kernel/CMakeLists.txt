pkg_check_modules(MPFR REQUIRED IMPORTED_TARGET mpfr)

# Apart from the tests, so that they are optimised.
add_library(kernel_references STATIC mpfr_reference.cpp simulated_gpu.cpp)
target_link_libraries(kernel_references PUBLIC kernel_samples PRIVATE PkgConfig::MPFR)

repdiff_test(kernel SOURCES kernel_test.cpp rule_test.cpp LIBRARIES kernel_references)
