repdiff_test(compare SOURCES compare_test.cpp LIBRARIES repdiff_driver)
