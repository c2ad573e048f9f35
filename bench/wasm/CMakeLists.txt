add_executable(bench_wasm EXCLUDE_FROM_ALL networks.cpp ${PROJECT_SOURCE_DIR}/.cmake/kernels.cpp)
target_link_libraries(bench_wasm PRIVATE tenlay_develop)
target_compile_definitions(bench_wasm PRIVATE TENLAY_FIXED_TARGET=0) # So that the scalar kernels are linked too.
set_target_properties(bench_wasm PROPERTIES SUFFIX .js)
