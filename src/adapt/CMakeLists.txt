add_library(repdiff_adapt STATIC adapt.cpp auxiliary.cpp broadcast.cpp columns.cpp epochs.cpp fields.cpp fingerprint.cpp
  fields/checks.cpp fields/grid.cpp fields/join.cpp fields/plane_view.cpp fields/split.cpp match.cpp
  order.cpp rename.cpp renaming_hint.cpp select.cpp series.cpp shapes.cpp slice.cpp sort.cpp transpose.cpp truth.cpp where.cpp)
target_link_libraries(repdiff_adapt PUBLIC repdiff_options TBB::tbb)
