include(${PROJECT_SOURCE_DIR}/support/program_support.cmake)
set(lab ${PROJECT_SOURCE_DIR}/bench/lab)
add_executable(fuzz fuzz.cpp ${lab}/network_file.cpp ${lab}/built_in.cpp ${lab}/layers.cpp ${lab}/limits.cpp ${lab}/model.cpp
  ${lab}/values.cpp)
target_link_libraries(fuzz PRIVATE tenlay::kernels program_support)
set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
target_compile_options(fuzz PRIVATE -O1 -g1 ${sanitizers})
target_link_options(fuzz PRIVATE ${sanitizers})

foreach(parser IN ITEMS program bundle npy network tflite blob gguf)
  add_test(NAME "fuzz: ${parser}" COMMAND fuzz ${parser} corpus/${parser} -seed=1 -runs=20000 -timeout=10 -malloc_limit_mb=128)
endforeach()
