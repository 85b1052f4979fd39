find_package(TBB REQUIRED)

add_library(
  repdiff_compare STATIC
  files.cpp listing.cpp map.cpp match.cpp measure.cpp metadata.cpp plan.cpp run.cpp scope.cpp
  selection.cpp series.cpp slices.cpp stats.cpp variables.cpp)
target_link_libraries(repdiff_compare PUBLIC repdiff_formats TBB::tbb)
