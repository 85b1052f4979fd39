# Run by CPack on the staged files: puts them where Debian looks for them.
if(NOT CPACK_GENERATOR STREQUAL "DEB")
  return()
endif()
set(share ${CPACK_TEMPORARY_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX}/share)
file(RENAME ${share}/zsh/site-functions ${share}/zsh/vendor-completions)
file(RENAME ${share}/doc/repdiff/LICENSE ${share}/doc/repdiff/copyright)
execute_process(COMMAND gzip -9n ${share}/man/man1/repdiff.1 COMMAND_ERROR_IS_FATAL ANY)
