repdiff_test(engine SOURCES engine_test.cpp parts_test.cpp LIBRARIES repdiff_driver)
