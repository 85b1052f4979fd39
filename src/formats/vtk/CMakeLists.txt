pkg_check_modules(vtk_libraries REQUIRED IMPORTED_TARGET expat libdeflate liblz4 liblzma)

add_library(repdiff_vtk STATIC vtk.cpp)
target_link_libraries(repdiff_vtk PUBLIC repdiff_raw)

repdiff_module_library(repdiff_vtk_reader ascii.cpp binary.cpp integers.cpp legacy.cpp mesh.cpp
                       scanner.cpp xml.cpp xml_tree.cpp)
target_link_libraries(repdiff_vtk_reader PRIVATE PkgConfig::vtk_libraries)
repdiff_module(vtk repdiff_vtk_reader)
