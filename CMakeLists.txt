cmake_minimum_required(VERSION 3.21)
project(tenlay VERSION 0.2.0 DESCRIPTION "Tensor layouts as types, and SIMD kernels for inference runtimes" LANGUAGES CXX)

option(TENLAY_DEVELOP "Build the tests, benchmarks and examples, and get what they need" ${PROJECT_IS_TOP_LEVEL})
option(TENLAY_PYTHON "Build the Python package, as pyproject.toml does" OFF)

include(GNUInstallDirs)
add_library(tenlay INTERFACE)
add_library(tenlay::tenlay ALIAS tenlay)
target_compile_features(tenlay INTERFACE cxx_std_17)
# The kernels need templates to be parsed where they stand, which clang-cl does not do by itself.
target_compile_options(tenlay INTERFACE
  $<$<AND:$<PLATFORM_ID:Windows>,$<COMPILE_LANG_AND_ID:CXX,Clang>>:-fno-delayed-template-parsing>)
target_include_directories(tenlay INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

if(TENLAY_DEVELOP)
  include(.cmake/dependencies.cmake)
  tenlay_require(xsimd)
elseif(NOT TARGET xsimd)
  find_package(xsimd QUIET) # Optional: it adds the portable tier.
endif()
if(TARGET xsimd)
  target_link_libraries(tenlay INTERFACE $<BUILD_INTERFACE:xsimd>)
endif()

include(.cmake/install.cmake)

if(TENLAY_DEVELOP)
  set(TENLAY_PARTS "examples;bench;bench/lab;tests" CACHE STRING "Which folders TENLAY_DEVELOP builds")
  include(.cmake/develop.cmake)
  enable_testing()
  foreach(part IN ITEMS examples examples/executorch examples/language_model examples/pytorch
      bench bench/lab bench/language_model bench/wasm tests tests/cross tests/crosscheck)
    if(part IN_LIST TENLAY_PARTS)
      add_subdirectory(${part})
    endif()
  endforeach()
else()
  include(.cmake/tenlayKernels.cmake)
endif()
if(TENLAY_PYTHON)
  add_subdirectory(examples/python)
endif()
