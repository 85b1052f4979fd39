find_package(TBB REQUIRED)

add_library(
  repdiff_compare STATIC
  ../adapt/adapt.cpp
  ../adapt/attributes.cpp
  ../adapt/columns.cpp
  ../adapt/epochs.cpp
  ../adapt/fields/checks.cpp
  ../adapt/fields/grid.cpp
  ../adapt/fields/join.cpp
  ../adapt/fields/plane_view.cpp
  ../adapt/fields/split.cpp
  ../adapt/match.cpp
  ../adapt/renaming_hint.cpp
  ../driver/directories.cpp
  ../driver/files.cpp
  ../driver/inputs.cpp
  ../driver/listing.cpp
  ../driver/paths.cpp
  ../driver/stats.cpp
  ../driver/time_dimension.cpp
  ../engine/contest.cpp
  ../engine/map.cpp
  ../execute/communicator.cpp
  ../execute/held_tile.cpp
  ../execute/measure.cpp
  ../execute/slices.cpp
  ../judge/assumed_type.cpp
  ../judge/envelope.cpp
  ../judge/file.cpp
  ../judge/spacing.cpp
  ../judge/text/last_place.cpp
  ../judge/text/line_spacing.cpp
  ../judge/text/numerals.cpp
  ../judge/text/words.cpp
  ../judge/truth.cpp
  ../judge/variable.cpp
  ../options/rename.cpp
  ../options/rule_index.cpp
  ../options/scope.cpp
  ../options/selection.cpp
  ../plan/series.cpp
  ../plan/tiling.cpp
  ../dataset/metadata.cpp)
target_link_libraries(repdiff_compare PUBLIC repdiff_formats TBB::tbb)
