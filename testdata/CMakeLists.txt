# make.sh builds the model for real; this only keeps it compiling.
find_package(HDF5 REQUIRED COMPONENTS C)
add_library(testdata_model OBJECT model.cpp)
target_include_directories(testdata_model SYSTEM PRIVATE ${HDF5_C_INCLUDE_DIRS} ${ECCODES_INCLUDE_DIR}
                                                         ${netcdf_INCLUDE_DIRS})
target_compile_options(testdata_model PRIVATE -O0)
