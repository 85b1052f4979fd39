add_library(repdiff_fingerprint STATIC read.cpp record.cpp write.cpp)
target_link_libraries(repdiff_fingerprint PUBLIC repdiff_io)
