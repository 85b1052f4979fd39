add_library(repdiff_driver STATIC directories.cpp files.cpp identical.cpp inputs.cpp listing.cpp noise.cpp
  paths.cpp runs.cpp stats.cpp time_dimension.cpp)
target_sources(repdiff_driver PRIVATE advice.cpp archives.cpp difference.cpp difference_layout.cpp
  fingerprint.cpp)
target_link_libraries(repdiff_driver PUBLIC repdiff_calibrate repdiff_engine)
