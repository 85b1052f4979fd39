# rule.cpp is in repdiff_core.
add_library(repdiff_plan STATIC plan.cpp tiling.cpp)
target_link_libraries(repdiff_plan PUBLIC repdiff_options)
