add_library(repdiff_engine STATIC compare.cpp diagnosis.cpp hints.cpp map.cpp patch.cpp
  patterns.cpp)
target_link_libraries(repdiff_engine PUBLIC repdiff_adapt repdiff_execute repdiff_judge)
