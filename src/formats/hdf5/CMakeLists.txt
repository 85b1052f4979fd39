find_package(HDF5 1.10.5 REQUIRED COMPONENTS C)
pkg_check_modules(deflate REQUIRED IMPORTED_TARGET libdeflate)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)
# libaec has no package file on Debian 12.
find_library(AEC_LIBRARY aec REQUIRED)
find_path(AEC_INCLUDE_DIR libaec.h REQUIRED)

add_library(repdiff_hdf5 STATIC hdf5.cpp)
target_link_libraries(repdiff_hdf5 PUBLIC repdiff_hdf5_objects repdiff_io)

repdiff_module_library(repdiff_hdf5_objects characters.cpp metadata.cpp watchdog.cpp)
target_link_libraries(repdiff_hdf5_objects PUBLIC rt)

repdiff_module_library(
  repdiff_hdf5_reader
  attributes.cpp chunk_cursor.cpp chunk_reader.cpp chunk_stream.cpp chunk_tree.cpp dataset.cpp
  datatype.cpp file.cpp filters.cpp header_cache.cpp library.cpp object_header.cpp
  shuffle.cpp sources.cpp storage.cpp value_text.cpp walk.cpp)
target_include_directories(repdiff_hdf5_reader SYSTEM PUBLIC ${HDF5_C_INCLUDE_DIRS} ${AEC_INCLUDE_DIR})
# The one set of signatures that every version from 1.10 to 2 offers.
target_compile_definitions(repdiff_hdf5_reader PUBLIC H5_USE_110_API)
set_source_files_properties(shuffle.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# Debian's shared HDF5 loads curl and thirty more libraries, and its archive needs none of them.
list(GET HDF5_C_LIBRARIES 0 shared)
cmake_path(REPLACE_EXTENSION shared .a OUTPUT_VARIABLE archive)
if(REPDIFF_STATIC_HDF5 AND EXISTS ${archive})
  cmake_path(GET archive FILENAME archive_name)
  target_link_libraries(repdiff_hdf5_reader PUBLIC ${archive})
  # NetCDF-C and filter plugins load the shared one, and the two must not mix.
  target_link_options(repdiff_hdf5_reader INTERFACE LINKER:--exclude-libs,${archive_name})
  target_link_libraries(repdiff_hdf5 PRIVATE repdiff_hdf5_reader)
  target_compile_definitions(repdiff_hdf5 PRIVATE REPDIFF_STATIC_HDF5)
else()
  repdiff_module(hdf5 repdiff_hdf5_reader)
endif()
target_link_libraries(
  repdiff_hdf5_reader PUBLIC repdiff_hdf5_objects HDF5::HDF5 hwy::hwy PkgConfig::deflate
                             PkgConfig::zstd ${AEC_LIBRARY})
