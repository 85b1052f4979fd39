add_library(repdiff_options STATIC rename.cpp rule_index.cpp scope.cpp selection.cpp slice.cpp)
target_link_libraries(repdiff_options PUBLIC repdiff_formats)
