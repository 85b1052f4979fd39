pkg_check_modules(isal REQUIRED IMPORTED_TARGET GLOBAL libisal)

add_library(
  repdiff_io STATIC
  io/companion.cpp io/elements.cpp io/flat_cursor.cpp io/inflater.cpp io/input_file.cpp
  io/literal.cpp io/mapping.cpp io/memory_variable.cpp io/module.cpp io/mount.cpp
  io/number_format.cpp io/serial_section.cpp io/stored_array.cpp io/temporary_folder.cpp
  io/vocabulary.cpp)
target_link_libraries(repdiff_io PUBLIC repdiff_dataset PkgConfig::isal ${CMAKE_DL_LIBS})
file(RELATIVE_PATH installed_modules ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/repdiff)
set_source_files_properties(io/module.cpp PROPERTIES COMPILE_DEFINITIONS
  "REPDIFF_VERSION=\"${PROJECT_VERSION}\";REPDIFF_INSTALLED_MODULES=\"${installed_modules}\"")

add_library(repdiff_raw STATIC raw/layout.cpp raw/mitgcm.cpp raw/raw.cpp)
target_link_libraries(repdiff_raw PUBLIC repdiff_io)

add_subdirectory(archive)
add_subdirectory(exodus)
add_subdirectory(fingerprint)
add_subdirectory(fortran)
add_subdirectory(grib)
add_subdirectory(hdf5)
add_subdirectory(netcdf)
add_subdirectory(numpy)
add_subdirectory(pytorch)
add_subdirectory(safetensors)
add_subdirectory(text)
add_subdirectory(vtk)

add_library(repdiff_formats STATIC input.cpp parts.cpp unsupported.cpp)
target_link_libraries(repdiff_formats PUBLIC repdiff_archive repdiff_fingerprint)
target_link_libraries(repdiff_formats PUBLIC repdiff_io repdiff_grib repdiff_hdf5 repdiff_netcdf
                                             repdiff_fortran repdiff_numpy repdiff_safetensors
                                             repdiff_pytorch repdiff_text repdiff_vtk)
