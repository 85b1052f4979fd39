find_package(TBB REQUIRED)

add_library(repdiff_compare STATIC files.cpp match.cpp measure.cpp metadata.cpp plan.cpp selection.cpp
                                   stats.cpp variables.cpp)
target_link_libraries(repdiff_compare PUBLIC repdiff_formats TBB::tbb)
