# What the project's own programs share.
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  add_compile_options(-O2) # The speed that the docs report needs no more than this.
endif()

set(TENLAY_VECTORS ${PROJECT_SOURCE_DIR}/../shared/vectors CACHE PATH "Outside test data; its tests skip without it")
set(TENLAY_WARNINGS -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wdouble-promotion -Wvla)

# Files that link this see no SIMD header, and need the kernels from elsewhere.
add_library(tenlay_develop INTERFACE)
target_link_libraries(tenlay_develop INTERFACE tenlay::tenlay)
if(NOT CMAKE_SYSTEM_NAME STREQUAL Generic)
  find_package(Threads REQUIRED)
  target_link_libraries(tenlay_develop INTERFACE Threads::Threads)
endif()
target_compile_definitions(tenlay_develop INTERFACE TENLAY_SEPARATE_KERNELS)
target_compile_options(tenlay_develop INTERFACE ${TENLAY_WARNINGS})
target_include_directories(tenlay_develop INTERFACE ${PROJECT_SOURCE_DIR})

include(${CMAKE_CURRENT_LIST_DIR}/tenlayKernels.cmake)
target_link_libraries(tenlay_compiled_kernels PUBLIC tenlay_develop)
