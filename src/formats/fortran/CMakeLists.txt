add_library(repdiff_fortran STATIC fortran.cpp records.cpp)
target_link_libraries(repdiff_fortran PUBLIC repdiff_raw)
