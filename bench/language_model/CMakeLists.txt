include(${PROJECT_SOURCE_DIR}/support/program_support.cmake)

add_executable(bench_read read.cpp)
target_link_libraries(bench_read PRIVATE program_support program_threads)
