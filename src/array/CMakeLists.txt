add_library(repdiff_array STATIC bands.cpp mask.cpp take.cpp transpose.cpp views.cpp)
target_link_libraries(repdiff_array PUBLIC repdiff_internals fmt::fmt)
