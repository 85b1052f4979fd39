add_library(repdiff_engine STATIC compare.cpp hints.cpp map.cpp)
target_link_libraries(repdiff_engine PUBLIC repdiff_adapt repdiff_execute repdiff_judge)
