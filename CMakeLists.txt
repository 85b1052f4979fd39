cmake_minimum_required(VERSION 3.22)
project(repdiff VERSION 0.1.0 LANGUAGES C CXX)

option(REPDIFF_TESTS "Build the tests" ON)
option(REPDIFF_WERROR "Treat compiler warnings as errors" OFF)
set(REPDIFF_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

include(cmake/CompileOptions.cmake)
find_package(fmt REQUIRED)
find_package(hwy CONFIG REQUIRED)
find_package(PkgConfig REQUIRED)

add_subdirectory(src)
if(REPDIFF_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
