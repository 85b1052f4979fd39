# Installs the build, then builds the examples against the installed package and runs them.
set(scratch ${BUILD}/package-test)
file(REMOVE_RECURSE ${scratch})
macro(run)
  execute_process(COMMAND ${ARGV} COMMAND_ERROR_IS_FATAL ANY)
endmacro()

run(${CMAKE_COMMAND} --install ${BUILD} --prefix ${scratch}/installed)
file(RENAME ${scratch}/installed ${scratch}/moved)
run(${scratch}/moved/bin/repdiff ${SOURCE}/testdata/old.grib ${SOURCE}/testdata/new.grib)
run(${CMAKE_COMMAND} -S ${SOURCE}/examples/library -B ${scratch}/example -G ${GENERATOR}
    -DCMAKE_CXX_COMPILER=${COMPILER} -DCMAKE_PREFIX_PATH=${scratch}/moved)
run(${CMAKE_COMMAND} --build ${scratch}/example)
run(${scratch}/example/host_test)
