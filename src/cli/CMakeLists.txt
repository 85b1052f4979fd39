add_library(repdiff_cli STATIC arguments.cpp calibrate.cpp commands.cpp output_files.cpp paths.cpp
                               difference_file.cpp fingerprint.cpp preload.cpp process.cpp
                               shell_command.cpp terminal.cpp trusted_runs.cpp)
target_link_libraries(repdiff_cli PUBLIC repdiff_policy)
target_compile_definitions(repdiff_cli PRIVATE REPDIFF_VERSION="${PROJECT_VERSION}")

repdiff_program(repdiff main.cpp)
target_link_libraries(repdiff PRIVATE repdiff_cli)
add_dependencies(repdiff_programs repdiff)
