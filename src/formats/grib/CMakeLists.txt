# On Debian 12, ecCodes' pkg-config file names a folder that does not exist.
find_library(ECCODES_LIBRARY eccodes REQUIRED)
find_path(ECCODES_INCLUDE_DIR eccodes.h REQUIRED)
find_package(PNG REQUIRED)
pkg_check_modules(OPENJPEG REQUIRED IMPORTED_TARGET GLOBAL libopenjp2)

add_library(repdiff_grib STATIC grib.cpp)
target_link_libraries(repdiff_grib PUBLIC repdiff_grib_octets repdiff_io)

repdiff_module_library(repdiff_grib_octets gaps.cpp octets.cpp window.cpp)

repdiff_module_library(
  repdiff_grib_reader
  bitmap.cpp ccsds.cpp codes.cpp complex.cpp concept_table.cpp concepts.cpp cursor.cpp
  description.cpp field.cpp framing.cpp grid.cpp identity.cpp jpeg.cpp library.cpp lister.cpp
  local_keys.cpp naming.cpp parameter.cpp png.cpp product_1.cpp product_2.cpp storage.cpp unpack.cpp)
target_include_directories(repdiff_grib_reader SYSTEM PRIVATE ${ECCODES_INCLUDE_DIR})
target_link_libraries(repdiff_grib_reader PUBLIC repdiff_grib_octets
                      PRIVATE ${ECCODES_LIBRARY} PNG::PNG PkgConfig::OPENJPEG hwy::hwy)
set_source_files_properties(unpack.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
repdiff_module(grib repdiff_grib_reader)
