tenlay_require(Catch2)
tenlay_require(dlpack)

add_library(crosscheck_bridge MODULE bridge.cpp)
target_link_libraries(crosscheck_bridge PRIVATE tenlay::kernels dlpack::dlpack)

add_executable(executorch_check ../interop/executorch_check.cpp)
target_link_libraries(executorch_check PRIVATE tenlay::kernels PkgConfig::executorch Catch2::Catch2WithMain)
target_compile_options(executorch_check PRIVATE -O0)
