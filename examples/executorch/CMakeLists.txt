find_package(Python 3.10 REQUIRED COMPONENTS Interpreter)
# By pkg-config, since the wheel's CMake targets need CMake 3.28.
find_package(PkgConfig REQUIRED)
list(APPEND CMAKE_PREFIX_PATH ${Python_SITELIB}/executorch)
pkg_check_modules(executorch REQUIRED IMPORTED_TARGET GLOBAL executorch)

add_library(tenlay_executorch_kernels MODULE kernels.cpp)
target_link_libraries(tenlay_executorch_kernels PRIVATE tenlay::kernels PkgConfig::executorch)
