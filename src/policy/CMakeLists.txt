find_package(tomlplusplus REQUIRED)

add_library(repdiff_policy STATIC options.cpp read.cpp write.cpp)
target_link_libraries(repdiff_policy PUBLIC repdiff_driver repdiff_report PRIVATE tomlplusplus::tomlplusplus)
