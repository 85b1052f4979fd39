# It is preloaded into other people's programs, so it needs only the C library and no sanitizer.
set_directory_properties(PROPERTIES LINK_OPTIONS "")
add_library(repdiff_rounding MODULE libraries.cpp mathematics.cpp mode.cpp signals.cpp
                                    stretches.cpp threads.cpp waits.cpp)
target_include_directories(repdiff_rounding PRIVATE ..)
target_compile_options(repdiff_rounding PRIVATE -fno-exceptions -fno-sanitize=all
  -ftls-model=initial-exec $<$<BOOL:${REPDIFF_FUZZ}>:-fno-sanitize-coverage=inline-8bit-counters>)
# With `now`, the signal handler never enters the dynamic linker.
target_link_options(repdiff_rounding PRIVATE -fno-sanitize=all LINKER:--as-needed,-z,now,-z,defs)
# libm is only looked up at run time, but must be loaded from the start to be spared.
target_link_options(repdiff_rounding PRIVATE LINKER:--no-as-needed,-lm,--as-needed)
target_link_libraries(repdiff_rounding PRIVATE rt pthread dl)
set_target_properties(repdiff_rounding PROPERTIES
  PREFIX "" OUTPUT_NAME repdiff-rounding-${PROJECT_VERSION} CXX_VISIBILITY_PRESET hidden
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
add_dependencies(repdiff_modules repdiff_rounding)
install(TARGETS repdiff_rounding DESTINATION ${CMAKE_INSTALL_LIBDIR}/repdiff)
