find_package(ZLIB REQUIRED)

add_library(
  repdiff_numpy STATIC
  array.cpp long_double.cpp member_bytes.cpp numpy.cpp python_literal.cpp record_type.cpp
  zip_directory.cpp)
target_link_libraries(repdiff_numpy PUBLIC repdiff_io PRIVATE ZLIB::ZLIB)
