include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/repdiff)

if(NOT REPDIFF_KERNEL_ONLY)
  install(TARGETS repdiff EXPORT repdiff-program)
  install(FILES man/repdiff.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  install(FILES docs/report.schema.json DESTINATION ${CMAKE_INSTALL_DATADIR}/repdiff OPTIONAL)
  install(FILES completions/repdiff.bash RENAME repdiff
          DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
  install(FILES completions/_repdiff DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)
endif()
if(SKBUILD_PROJECT_NAME STREQUAL PROJECT_NAME)
  # The wheel holds only the program: the library would be tied to the wheel's compiler.
  return()
endif()

# The library and the program are exported apart, so that using the program needs no C++ compiler.
install(TARGETS repdiff_core EXPORT repdiff-core)
install(DIRECTORY include/repdiff TYPE INCLUDE)
install(EXPORT repdiff-core NAMESPACE repdiff:: DESTINATION ${package_folder})
install(FILES LICENSE TYPE DOC)

if(NOT REPDIFF_KERNEL_ONLY)
  install(EXPORT repdiff-program NAMESPACE repdiff:: DESTINATION ${package_folder})
  install(FILES cmake/RepdiffAddTest.cmake DESTINATION ${package_folder})

  # For projects that take this one in with add_subdirectory or FetchContent.
  add_executable(repdiff::repdiff ALIAS repdiff)
  include(cmake/RepdiffAddTest.cmake)

  if(PROJECT_IS_TOP_LEVEL)
    include(cmake/Package.cmake)
  endif()
endif()

configure_package_config_file(cmake/repdiff-config.cmake.in repdiff-config.cmake
                              INSTALL_DESTINATION ${package_folder})
write_basic_package_version_file(repdiff-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/repdiff-config.cmake
              ${PROJECT_BINARY_DIR}/repdiff-config-version.cmake DESTINATION ${package_folder})
