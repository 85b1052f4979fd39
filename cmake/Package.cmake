# `cpack` in the build folder makes a Debian package for the system that it runs on.
set(CPACK_GENERATOR DEB)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT
    "Repdiff maintainers <maintainers@users.noreply.repdiff.example>"
    CACHE STRING "The maintainer that the Debian package names")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "compare result files value by value")
set(CPACK_PACKAGE_DESCRIPTION
    "repdiff compares the values in GRIB, NetCDF, HDF5, Exodus II, VTK, NumPy,
PyTorch, safetensors, Fortran,
text and raw files, and says whether they agree within a tolerance. It serves
where a checksum fails on every new compiler, BLAS, MPI layout or GPU.")
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/DebianLayout.cmake)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# For linking repdiff::core.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS libhwy-dev)
include(CPack)
