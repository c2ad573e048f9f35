tenlay_require(dlpack)
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)
find_package(OpenMP REQUIRED)

nanobind_add_module(tenlay_ops NOMINSIZE NOSTRIP NB_SUPPRESS_WARNINGS tenlay_ops.cpp)
target_link_libraries(tenlay_ops PRIVATE tenlay::kernels dlpack::dlpack OpenMP::OpenMP_CXX)
