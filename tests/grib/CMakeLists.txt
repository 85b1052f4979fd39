find_package(nlohmann_json REQUIRED)
find_package(PNG REQUIRED)
find_package(Threads REQUIRED)

add_library(grib_test_support STATIC encoders.cpp messages.cpp)
target_include_directories(grib_test_support SYSTEM PRIVATE ${ECCODES_INCLUDE_DIR} ${AEC_INCLUDE_DIR})
target_link_libraries(grib_test_support PUBLIC repdiff_grib repdiff_grib_reader test_support
                      PRIVATE ${ECCODES_LIBRARY} ${AEC_LIBRARY} PNG::PNG)

repdiff_test(grib SOURCES corpus_test.cpp framing_test.cpp identity_test.cpp values_test.cpp
             LIBRARIES grib_test_support nlohmann_json::nlohmann_json Threads::Threads)
repdiff_corpus_test(grib)
