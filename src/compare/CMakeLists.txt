find_package(TBB REQUIRED)

add_library(
  repdiff_compare STATIC
  contest.cpp directories.cpp file_pair.cpp files.cpp inputs.cpp listing.cpp map.cpp party.cpp run.cpp
  series.cpp stats.cpp truth.cpp variables.cpp
  match/match.cpp match/metadata.cpp match/renaming_hint.cpp match/views.cpp
  planes/alignment.cpp planes/checks.cpp planes/plane_view.cpp planes/recast.cpp
  planes/seating.cpp planes/units.cpp
  printed/columns.cpp printed/last_place.cpp printed/printed.cpp printed/printed_words.cpp
  scope/envelope.cpp scope/rename.cpp scope/rule_index.cpp scope/scope.cpp scope/selection.cpp
  tiles/measure.cpp tiles/plan.cpp tiles/slices.cpp tiles/team.cpp)
target_link_libraries(repdiff_compare PUBLIC repdiff_formats TBB::tbb)
