set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# Exact sums rely on each operation being rounded as written. These come after the user's flags, and
# so win over them.
set(cxx_options -fno-fast-math -ffp-contract=off -Wall -Wextra -Wshadow)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  # It warns of overlaps that cannot occur inside std::string.
  list(APPEND cxx_options -Wno-restrict)
endif()
if(REPDIFF_WERROR)
  list(APPEND cxx_options -Werror)
endif()
if(REPDIFF_SANITIZE)
  list(APPEND cxx_options -fsanitize=${REPDIFF_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${REPDIFF_SANITIZE})
endif()
if(REPDIFF_FUZZ)
  # The coverage that guides the fuzzers, without the tracing of comparisons that slows the tests.
  list(APPEND cxx_options -fsanitize-coverage=inline-8bit-counters)
endif()
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${cxx_options}>")
