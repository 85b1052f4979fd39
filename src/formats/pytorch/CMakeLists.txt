add_library(repdiff_pytorch STATIC arrays.cpp checkpoint.cpp pickle.cpp pytorch.cpp)
target_link_libraries(repdiff_pytorch PUBLIC repdiff_io PRIVATE repdiff_numpy)
