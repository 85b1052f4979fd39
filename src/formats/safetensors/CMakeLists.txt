find_package(nlohmann_json 3.9 REQUIRED)

add_library(repdiff_safetensors STATIC index.cpp json.cpp safetensors.cpp)
target_link_libraries(repdiff_safetensors PUBLIC repdiff_io PRIVATE repdiff_pytorch nlohmann_json::nlohmann_json)
