add_library(repdiff_io STATIC io/fault.cpp io/flat_cursor.cpp io/input_file.cpp
                              io/memory_variable.cpp)
target_link_libraries(repdiff_io PUBLIC repdiff_internals fmt::fmt)

add_subdirectory(grib)
add_subdirectory(hdf5)
add_subdirectory(netcdf)

add_library(repdiff_formats STATIC input.cpp raw/raw.cpp)
target_link_libraries(repdiff_formats PUBLIC repdiff_io repdiff_grib repdiff_hdf5 repdiff_netcdf)
