pkg_check_modules(netcdf REQUIRED IMPORTED_TARGET netcdf)

add_library(repdiff_netcdf STATIC classic.cpp classic_header.cpp conventions.cpp declarations.cpp
                                  library.cpp netcdf.cpp netcdf4.cpp padding.cpp)
target_link_libraries(repdiff_netcdf PUBLIC repdiff_hdf5 PkgConfig::netcdf)
