add_library(repdiff_dataset STATIC calendar.cpp fault.cpp metadata.cpp reader.cpp spelling.cpp)
target_link_libraries(repdiff_dataset PUBLIC repdiff_array)
