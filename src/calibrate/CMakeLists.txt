add_library(repdiff_calibrate STATIC band.cpp calibration.cpp doubts.cpp levels.cpp limits.cpp
  lines.cpp members.cpp powers.cpp resolution.cpp steps.cpp timings.cpp)
target_link_libraries(repdiff_calibrate PUBLIC repdiff_options)
