find_package(nlohmann_json REQUIRED)
repdiff_test(netcdf SOURCES corpus_test.cpp netcdf_test.cpp reference.cpp
             LIBRARIES repdiff_netcdf nlohmann_json::nlohmann_json)
