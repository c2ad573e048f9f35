tenlay_require(dlpack)

add_library(crosscheck_bridge MODULE bridge.cpp)
target_link_libraries(crosscheck_bridge PRIVATE tenlay_kernels dlpack::dlpack)
