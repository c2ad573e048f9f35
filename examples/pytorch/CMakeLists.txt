tenlay_require(dlpack)
include(${PROJECT_SOURCE_DIR}/.cmake/nanobind.cmake)
find_package(OpenMP REQUIRED)

nanobind_add_module(tenlay_ops NOMINSIZE NOSTRIP NB_SUPPRESS_WARNINGS tenlay_ops.cpp)
target_link_libraries(tenlay_ops PRIVATE tenlay::kernels dlpack::dlpack OpenMP::OpenMP_CXX)
