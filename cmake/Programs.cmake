# The format libraries, with the fifty or so that they need, take longer to load than a small file
# takes to compare. So the code that calls each is a module, opened by src/formats/io/module.cpp
# when a file needs it. Modules take the project's own libraries from the program that opens
# them.
add_custom_target(repdiff_modules)
# Those that users run.
add_custom_target(repdiff_programs)

# Otherwise CMake pads a built file's search path with an empty entry, which is the current folder.
set(repdiff_search_path INSTALL_RPATH_USE_LINK_PATH ON BUILD_WITH_INSTALL_RPATH ON)

# repdiff_module_library(TARGET SOURCES...) makes a static library that a module can link.
function(repdiff_module_library target)
  add_library(${target} STATIC ${ARGN})
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_compile_options(${target} PRIVATE -fno-semantic-interposition)
  target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(${target} PUBLIC fmt::fmt)
endfunction()

# repdiff_module(NAME LIBRARY) makes the module NAME from module.cpp and such a library.
function(repdiff_module name library)
  set(target repdiff_${name}_module)
  add_library(${target} MODULE module.cpp)
  target_link_libraries(${target} PRIVATE ${library})
  # With `now`, a symbol that the program lacks is an error when the module is opened.
  target_link_options(${target} PRIVATE LINKER:--as-needed,-Bsymbolic-functions,-z,now)
  set_target_properties(${target} PROPERTIES
    PREFIX "" OUTPUT_NAME repdiff-${name}-${PROJECT_VERSION}
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} ${repdiff_search_path})
  add_dependencies(repdiff_modules ${target})
  install(TARGETS ${target} DESTINATION ${CMAKE_INSTALL_LIBDIR}/repdiff)
endfunction()

# repdiff_program(TARGET SOURCES...) is add_executable for a program that reads files.
function(repdiff_program target)
  # All of these, not only what the program itself calls.
  add_executable(${target} ${ARGN} $<TARGET_OBJECTS:repdiff_core> $<TARGET_OBJECTS:repdiff_array>
                 $<TARGET_OBJECTS:repdiff_dataset> $<TARGET_OBJECTS:repdiff_io>)
  target_link_libraries(${target} PRIVATE repdiff_io Threads::Threads)
  target_link_options(${target} PRIVATE LINKER:--as-needed,--export-dynamic)
  set_target_properties(${target} PROPERTIES ${repdiff_search_path})
  add_dependencies(${target} repdiff_modules)
endfunction()
