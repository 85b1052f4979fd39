find_package(tomlplusplus REQUIRED)

add_library(repdiff_policy STATIC draft.cpp learnt.cpp read.cpp writing.cpp)
target_link_libraries(repdiff_policy PUBLIC repdiff_compare PRIVATE tomlplusplus::tomlplusplus)
