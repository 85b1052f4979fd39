# Without REPDIFF_FUZZ the entry points are only compiled, so that they keep up with the readers.
add_custom_target(fuzzers)

set(seeds ${CMAKE_CURRENT_BINARY_DIR}/seeds)
if(REPDIFF_FUZZ)
  add_test(NAME fuzz_seeds COMMAND ${REPDIFF_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/seeds.py ${seeds})
  set_tests_properties(fuzz_seeds PROPERTIES FIXTURES_SETUP seeds)
endif()

function(repdiff_fuzzer name library)
  if(REPDIFF_FUZZ)
    repdiff_program(fuzz_${name} ${name}.cpp)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
    # It replays its seeds, which must be there, and then tries inputs of its own.
    add_test(NAME fuzz_${name} COMMAND fuzz_${name} -seed=1 -runs=20000 -max_total_time=10
                                       -max_len=16384 -timeout=60 ${seeds}/${name})
    set_tests_properties(fuzz_${name} PROPERTIES FIXTURES_REQUIRED seeds
                         ENVIRONMENT HDF5_PLUGIN_PRELOAD=::)
  else()
    add_library(fuzz_${name} OBJECT ${name}.cpp)
  endif()
  target_link_libraries(fuzz_${name} PRIVATE ${library})
  add_dependencies(fuzzers fuzz_${name})
endfunction()

repdiff_fuzzer(fortran repdiff_fortran)
repdiff_fuzzer(grib_concepts repdiff_grib_reader)
repdiff_fuzzer(grib_decoders repdiff_grib_reader)
repdiff_fuzzer(grib_framing "repdiff_grib;repdiff_grib_reader")
repdiff_fuzzer(hdf5_chunk repdiff_hdf5_reader)
repdiff_fuzzer(hdf5_header repdiff_hdf5_reader)
repdiff_fuzzer(hdf5_number repdiff_hdf5_reader)
repdiff_fuzzer(netcdf_classic_header repdiff_netcdf)
repdiff_fuzzer(npy repdiff_numpy)
repdiff_fuzzer(npz repdiff_numpy)
repdiff_fuzzer(pytorch repdiff_pytorch)
repdiff_fuzzer(raw_layout repdiff_raw)
repdiff_fuzzer(safetensors repdiff_safetensors)
repdiff_fuzzer(text repdiff_text)
