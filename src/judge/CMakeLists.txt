# What the public interface needs too is in repdiff_core.
add_library(repdiff_judge STATIC assumed_type.cpp envelope.cpp estimates.cpp evidence.cpp file.cpp outliers.cpp packing.cpp run.cpp
  second_look.cpp sketches.cpp slices.cpp spacing.cpp text/last_place.cpp text/line_spacing.cpp text/numerals.cpp text/printed_steps.cpp
  text/words.cpp unmatched.cpp variable.cpp)
target_link_libraries(repdiff_judge PUBLIC repdiff_options)
