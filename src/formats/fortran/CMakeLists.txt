add_library(repdiff_fortran STATIC fortran.cpp look.cpp records.cpp sieve.cpp strays.cpp)
target_link_libraries(repdiff_fortran PUBLIC repdiff_io)
