# tenlay::kernels compiles the kernels once, with the project's own compiler and flags, and only if something links it.
if(CMAKE_CXX_COMPILER_LOADED AND NOT TARGET tenlay::kernels)
  add_library(tenlay_compiled_kernels STATIC EXCLUDE_FROM_ALL ${CMAKE_CURRENT_LIST_DIR}/kernels.cpp)
  add_library(tenlay::kernels ALIAS tenlay_compiled_kernels)
  target_link_libraries(tenlay_compiled_kernels PUBLIC tenlay::tenlay)
  target_compile_definitions(tenlay_compiled_kernels PUBLIC TENLAY_SEPARATE_KERNELS)
endif()
