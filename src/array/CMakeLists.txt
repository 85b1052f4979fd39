add_library(repdiff_array STATIC views.cpp ../dataset/calendar.cpp ../dataset/spelling.cpp)
target_sources(repdiff_array PRIVATE bands.cpp transpose.cpp)
target_link_libraries(repdiff_array PUBLIC repdiff_internals fmt::fmt)
