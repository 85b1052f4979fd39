# repdiff_add_test(NAME name REFERENCE path RESULT path
#                  [POLICY file] [AFTER test...] [OPTIONS argument...])
#
# Adds a test that passes if RESULT agrees with REFERENCE. A relative REFERENCE or POLICY lies in the
# current source folder, and a relative RESULT in the current build folder. The tests after AFTER,
# which write RESULT, are run first, even when only this one is selected.
function(repdiff_add_test)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "NAME;REFERENCE;RESULT;POLICY" "AFTER;OPTIONS")
  if(DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "repdiff_add_test: unknown arguments: ${arg_UNPARSED_ARGUMENTS}")
  endif()
  foreach(key NAME REFERENCE RESULT POLICY)
    if("${arg_${key}}" STREQUAL "" AND (NOT key STREQUAL "POLICY" OR key IN_LIST ARGV))
      message(FATAL_ERROR "repdiff_add_test: ${key} needs a value")
    endif()
  endforeach()

  foreach(path arg_REFERENCE arg_POLICY)
    if(DEFINED ${path} AND NOT ${path} MATCHES "^\\$<")
      get_filename_component(${path} "${${path}}" ABSOLUTE BASE_DIR "${CMAKE_CURRENT_SOURCE_DIR}")
    endif()
  endforeach()
  if(DEFINED arg_POLICY)
    list(APPEND arg_OPTIONS --policy "${arg_POLICY}")
  endif()
  add_test(NAME "${arg_NAME}"
           COMMAND repdiff::repdiff ${arg_OPTIONS} "${arg_REFERENCE}" "${arg_RESULT}")
  set_property(TEST "${arg_NAME}" PROPERTY LABELS repdiff)

  foreach(writer IN LISTS arg_AFTER)
    set_property(TEST "${writer}" APPEND PROPERTY FIXTURES_SETUP "repdiff-${writer}")
    set_property(TEST "${arg_NAME}" APPEND PROPERTY FIXTURES_REQUIRED "repdiff-${writer}")
  endforeach()
endfunction()
