find_package(TBB REQUIRED)

add_library(
  repdiff_compare STATIC
  alignment.cpp fields.cpp plane_view.cpp recast.cpp seating.cpp units.cpp
  contest.cpp directories.cpp file_pair.cpp files.cpp inputs.cpp listing.cpp map.cpp match.cpp
  measure.cpp metadata.cpp plan.cpp printed.cpp printed_words.cpp
  envelope.cpp rename.cpp renaming_hint.cpp rule_index.cpp run.cpp scope.cpp selection.cpp series.cpp slices.cpp
  stats.cpp team.cpp truth.cpp variables.cpp views.cpp)
target_link_libraries(repdiff_compare PUBLIC repdiff_formats TBB::tbb)
