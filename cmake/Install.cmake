include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/repdiff)
install(TARGETS repdiff_core EXPORT repdiff)
if(NOT REPDIFF_KERNEL_ONLY)
  install(TARGETS repdiff)
  install(FILES man/repdiff.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endif()
install(DIRECTORY include/repdiff TYPE INCLUDE)
install(EXPORT repdiff NAMESPACE repdiff:: FILE repdiff-targets.cmake DESTINATION ${package_folder})
configure_package_config_file(cmake/repdiff-config.cmake.in repdiff-config.cmake
                              INSTALL_DESTINATION ${package_folder})
write_basic_package_version_file(repdiff-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/repdiff-config.cmake
              ${PROJECT_BINARY_DIR}/repdiff-config-version.cmake DESTINATION ${package_folder})
