find_package(HDF5 1.10.5 REQUIRED COMPONENTS C)
pkg_check_modules(deflate REQUIRED IMPORTED_TARGET libdeflate)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)
# libaec has no package file on Debian 12.
find_library(AEC_LIBRARY aec REQUIRED)
find_path(AEC_INCLUDE_DIR libaec.h REQUIRED)

add_library(
  repdiff_hdf5 STATIC
  attributes.cpp characters.cpp chunk_cursor.cpp chunk_reader.cpp dataset.cpp datatype.cpp file.cpp
  filters.cpp hdf5.cpp library.cpp metadata.cpp number_format.cpp shuffle.cpp sources.cpp
  storage.cpp value_text.cpp walk.cpp watchdog.cpp)
target_include_directories(repdiff_hdf5 SYSTEM PUBLIC ${HDF5_C_INCLUDE_DIRS} ${AEC_INCLUDE_DIR})
# The one set of signatures that every version from 1.10 to 2 offers.
target_compile_definitions(repdiff_hdf5 PUBLIC H5_USE_110_API)
target_link_libraries(
  repdiff_hdf5 PUBLIC repdiff_io HDF5::HDF5 hwy::hwy PkgConfig::deflate PkgConfig::zstd
                      ${AEC_LIBRARY} rt)
