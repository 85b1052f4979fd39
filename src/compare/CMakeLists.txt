find_package(TBB REQUIRED)

add_library(
  repdiff_compare STATIC
  directories.cpp listing.cpp run.cpp stats.cpp
  files/file_pair.cpp files/files.cpp files/inputs.cpp files/map.cpp files/party.cpp
  match/attributes.cpp match/epochs.cpp match/match.cpp match/metadata.cpp match/renaming_hint.cpp
  match/spelling.cpp match/views.cpp
  planes/alignment.cpp planes/checks.cpp planes/plane_view.cpp planes/recast.cpp
  planes/seating.cpp
  printed/columns.cpp printed/last_place.cpp printed/line_spacing.cpp printed/printed.cpp
  printed/printed_words.cpp
  scope/envelope.cpp scope/rename.cpp scope/rule_index.cpp scope/scope.cpp scope/selection.cpp
  tiles/measure.cpp tiles/plan.cpp tiles/slices.cpp tiles/team.cpp
  variables/assumed_type.cpp variables/contest.cpp variables/series.cpp variables/spacing.cpp variables/truth.cpp
  variables/variables.cpp)
target_link_libraries(repdiff_compare PUBLIC repdiff_formats TBB::tbb)
