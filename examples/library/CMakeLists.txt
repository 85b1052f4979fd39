# A project of its own, built against an installed repdiff:
#   cmake -S examples/library -B example -DCMAKE_PREFIX_PATH=PREFIX && cmake --build example
cmake_minimum_required(VERSION 3.22)
project(repdiff_examples LANGUAGES CXX)
find_package(repdiff REQUIRED)

add_executable(host_test host_test.cpp)
target_link_libraries(host_test PRIVATE repdiff::core)

if(repdiff_HAS_CUDA)
  enable_language(CUDA)
  # Debian 12's CMake does not know this flag yet.
  set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
  set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
  add_executable(device_test device_test.cu)
  set_target_properties(device_test PROPERTIES CUDA_STANDARD 20)
  target_link_libraries(device_test PRIVATE repdiff::core)
endif()
