find_package(BZip2 REQUIRED)
find_package(LibArchive REQUIRED)
find_package(LibLZMA REQUIRED)
pkg_check_modules(codecs REQUIRED IMPORTED_TARGET GLOBAL libisal libzstd)

add_library(repdiff_archive STATIC archive.cpp)
target_link_libraries(repdiff_archive PUBLIC repdiff_io repdiff_numpy)

repdiff_module_library(repdiff_archive_reader decompress.cpp unpack.cpp)
target_link_libraries(repdiff_archive_reader PRIVATE BZip2::BZip2 LibArchive::LibArchive
                                                     LibLZMA::LibLZMA PkgConfig::codecs)
repdiff_module(archive repdiff_archive_reader)
