repdiff_test(hdf5 SOURCES objects_test.cpp shortcuts_test.cpp storage_test.cpp types_test.cpp writer.cpp
             LIBRARIES repdiff_hdf5 repdiff_hdf5_reader)
