find_package(CLI11 REQUIRED)

repdiff_program(repdiff arguments.cpp main.cpp output_files.cpp process.cpp restart.cpp
                        terminal.cpp values.cpp)
target_link_libraries(repdiff PRIVATE repdiff_policy repdiff_report CLI11::CLI11)
target_compile_definitions(repdiff PRIVATE REPDIFF_VERSION="${PROJECT_VERSION}")
