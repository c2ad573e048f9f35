include(${PROJECT_SOURCE_DIR}/support/program_support.cmake)

add_executable(language_model language_model.cpp)
target_link_libraries(language_model PRIVATE tenlay::kernels program_support program_threads)
