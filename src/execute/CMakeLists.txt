add_library(repdiff_execute STATIC communicator.cpp execute.cpp held_tile.cpp measure.cpp memory.cpp
  profiles.cpp sketch.cpp slices.cpp tiles.cpp)
target_link_libraries(repdiff_execute PUBLIC repdiff_plan TBB::tbb)
