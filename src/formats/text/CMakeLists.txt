find_package(TBB REQUIRED)
pkg_check_modules(pcre2 REQUIRED IMPORTED_TARGET libpcre2-8)

add_library(repdiff_text STATIC cells.cpp column.cpp layout.cpp line_filter.cpp names.cpp
                                parse.cpp source.cpp store.cpp text.cpp tokens.cpp)
target_link_libraries(repdiff_text PUBLIC repdiff_io PRIVATE PkgConfig::pcre2 TBB::tbb)

# iconv is part of the C library, unless GNU libiconv's header hides it, as in conda-forge.
find_library(ICONV_LIBRARY iconv)
if(ICONV_LIBRARY)
  target_link_libraries(repdiff_text PRIVATE ${ICONV_LIBRARY})
endif()
