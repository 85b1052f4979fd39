repdiff_test(views SOURCES views_test.cpp)
