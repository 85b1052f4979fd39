add_library(repdiff_calibrate STATIC
                band.cpp calibration.cpp limits.cpp members.cpp powers.cpp resolution.cpp steps.cpp)
    target_link_libraries(repdiff_calibrate PUBLIC repdiff_options)
