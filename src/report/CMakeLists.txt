find_package(nlohmann_json REQUIRED)

add_library(repdiff_report STATIC histogram.cpp json.cpp page.cpp phrases.cpp printable.cpp
                                  report.cpp rows.cpp table.cpp)
target_link_libraries(repdiff_report PUBLIC repdiff_internals fmt::fmt
                                     PRIVATE nlohmann_json::nlohmann_json)
