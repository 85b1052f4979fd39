# Installs the build and moves it, then uses it as other projects would.
set(scratch ${BUILD}/package-test)
set(prefix "${scratch}/moved here")
file(REMOVE_RECURSE ${scratch})

# Runs a command, which must end as `outcome` says (passes or fails) and print `pattern`.
function(expect outcome pattern)
  execute_process(COMMAND ${ARGN} RESULT_VARIABLE status OUTPUT_VARIABLE output ERROR_VARIABLE output)
  set(seen fails)
  if(status EQUAL 0)
    set(seen passes)
  endif()
  if(NOT seen STREQUAL outcome OR NOT output MATCHES "${pattern}")
    message(FATAL_ERROR "Expected that this ${outcome} with \"${pattern}\": ${ARGN}\n${output}")
  endif()
endfunction()

expect(passes "" ${CMAKE_COMMAND} --install ${BUILD} --prefix ${scratch}/installed)
file(RENAME ${scratch}/installed ${prefix})
expect(passes "close: " ${prefix}/bin/repdiff ${SOURCE}/testdata/old.grib ${SOURCE}/testdata/new.grib)
expect(passes "close: " ${prefix}/bin/repdiff ${SOURCE}/testdata/old.nc ${SOURCE}/testdata/new.nc)
foreach(file man/man1/repdiff.1 bash-completion/completions/repdiff zsh/site-functions/_repdiff)
  if(NOT EXISTS ${prefix}/share/${file})
    message(FATAL_ERROR "share/${file} was not installed")
  endif()
endforeach()

set(configure ${CMAKE_COMMAND} -G ${GENERATOR} -DCMAKE_PREFIX_PATH=${prefix})
set(without_libraries -DCMAKE_DISABLE_FIND_PACKAGE_hwy=ON -DCMAKE_DISABLE_FIND_PACKAGE_CUDAToolkit=ON)
set(ctest ${CMAKE_CTEST_COMMAND} -C Release --output-on-failure --test-dir)

# repdiff_add_test(), in a project that has no compiler.
set(gate ${configure} -S ${SOURCE}/examples/ci -B ${scratch}/gate ${without_libraries})
expect(passes "" ${gate})
expect(passes "0 tests failed out of 2|100% tests passed out of 2" ${ctest} ${scratch}/gate -L repdiff)
expect(passes "" ${gate} -DSAMPLE=bug.nc)
expect(fails "FAIL  q.*forecast-values \\(Failed\\)" ${ctest} ${scratch}/gate -L repdiff)

# A policy beside the project's sources lets the same pair pass.
function(write_project text)
  file(WRITE ${scratch}/own/CMakeLists.txt
       "cmake_minimum_required(VERSION 3.22)\nproject(own NONE)\nenable_testing()\n${text}")
endfunction()
set(own ${configure} -S ${scratch}/own -B ${scratch}/own/build)
file(WRITE ${scratch}/own/loose.toml "version = 1\n[[rule]]\nvariables = \"q\"\natol = 1e-3\n")
write_project("find_package(repdiff REQUIRED COMPONENTS program)
  repdiff_add_test(NAME loose POLICY loose.toml
    REFERENCE [[${SOURCE}/testdata/old.nc]] RESULT [[${SOURCE}/testdata/bug.nc]])")
expect(passes "" ${own})
expect(passes "loose .* Passed" ${ctest} ${scratch}/own/build)

write_project("find_package(repdiff REQUIRED)\nrepdiff_add_test(NAME half REFERENCE old.nc)")
expect(fails "RESULT needs a value" ${own})
write_project("find_package(repdiff REQUIRED COMPONENTS core)")
expect(fails "core needs the language CXX" ${own})

# repdiff::core.
expect(passes "" ${configure} -S ${SOURCE}/examples/library -B ${scratch}/example
       -DCMAKE_CXX_COMPILER=${COMPILER})
expect(passes "" ${CMAKE_COMMAND} --build ${scratch}/example)
expect(passes "" ${scratch}/example/host_test)
