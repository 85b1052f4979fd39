# On Debian 12, ecCodes' pkg-config file names a folder that does not exist.
find_library(ECCODES_LIBRARY eccodes REQUIRED)
find_path(ECCODES_INCLUDE_DIR eccodes.h REQUIRED)
find_package(PNG REQUIRED)
pkg_check_modules(OPENJPEG REQUIRED IMPORTED_TARGET GLOBAL libopenjp2)

add_library(
  repdiff_grib STATIC
  bitmap.cpp ccsds.cpp codes.cpp complex.cpp concept_table.cpp concepts.cpp cursor.cpp field.cpp
  framing.cpp gaps.cpp grib.cpp grid.cpp identity.cpp jpeg.cpp library.cpp local_keys.cpp naming.cpp
  octets.cpp parameter.cpp png.cpp product_1.cpp product_2.cpp storage.cpp unpack.cpp window.cpp)
target_include_directories(repdiff_grib SYSTEM PRIVATE ${ECCODES_INCLUDE_DIR})
target_link_libraries(repdiff_grib PUBLIC repdiff_io PRIVATE ${ECCODES_LIBRARY} PNG::PNG
                                                             PkgConfig::OPENJPEG hwy::hwy)
