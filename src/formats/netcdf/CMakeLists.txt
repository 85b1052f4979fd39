pkg_check_modules(netcdf REQUIRED IMPORTED_TARGET GLOBAL netcdf)

add_library(repdiff_netcdf STATIC classic.cpp conventions.cpp declarations.cpp
                                  netcdf.cpp netcdf4.cpp padding.cpp plane_index.cpp writer.cpp)
target_link_libraries(repdiff_netcdf PUBLIC repdiff_exodus repdiff_hdf5)
# For the default fill values.
target_include_directories(repdiff_netcdf SYSTEM PRIVATE ${netcdf_INCLUDE_DIRS})

repdiff_module_library(repdiff_netcdf_library library.cpp)
target_link_libraries(repdiff_netcdf_library PUBLIC repdiff_hdf5_objects PkgConfig::netcdf
                                                    ${CMAKE_DL_LIBS})
repdiff_module(netcdf repdiff_netcdf_library)
