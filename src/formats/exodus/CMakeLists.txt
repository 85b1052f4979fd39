add_library(repdiff_exodus STATIC exodus.cpp numbering.cpp)
target_link_libraries(repdiff_exodus PUBLIC repdiff_io)
