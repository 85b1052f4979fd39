find_package(nlohmann_json REQUIRED)
repdiff_test(netcdf SOURCES corpus_test.cpp netcdf_test.cpp reference.cpp
             LIBRARIES repdiff_netcdf repdiff_hdf5_reader PkgConfig::netcdf nlohmann_json::nlohmann_json)
repdiff_corpus_test(netcdf)
