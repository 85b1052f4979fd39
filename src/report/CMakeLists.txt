find_package(nlohmann_json REQUIRED)

# The HTML report's page, with its style and scripts in place, as a string in a header.
foreach(part charts.js map.js page.css page.html table.js)
  file(READ html/${part} ${part})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS html/${part})
endforeach()
string(CONFIGURE "${page.html}" page @ONLY)
configure_file(html/html_page.h.in include/report/html_page.h @ONLY)

add_library(
  repdiff_report STATIC
  advice.cpp blocks.cpp csv.cpp entries.cpp error_entry.cpp escape.cpp file_section.cpp growth.cpp histogram.cpp
  html.cpp json.cpp json_writer.cpp junit.cpp layer_section.cpp layers.cpp margins.cpp markdown.cpp
  overview.cpp page.cpp phrases.cpp printable.cpp report.cpp rows.cpp stats_table.cpp runs.cpp table.cpp
  truth.cpp)
target_include_directories(repdiff_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/include)
target_link_libraries(repdiff_report PUBLIC repdiff_internals fmt::fmt
                                     PRIVATE nlohmann_json::nlohmann_json)
