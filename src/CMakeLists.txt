add_library(repdiff_model STATIC model/box.cpp model/dtype.cpp)
target_include_directories(repdiff_model PUBLIC . ../include)

add_subdirectory(formats)
