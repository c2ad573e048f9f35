# The compiled part of this folder. Each folder of programs includes this file, since any may be built without the rest.
include_guard(GLOBAL)
tenlay_require(CLI11)
tenlay_require(simdutf)

add_library(program_support STATIC EXCLUDE_FROM_ALL
  ${CMAKE_CURRENT_LIST_DIR}/command_line.cpp ${CMAKE_CURRENT_LIST_DIR}/described_operator.cpp
  ${CMAKE_CURRENT_LIST_DIR}/cli11_parser.cpp ${CMAKE_CURRENT_LIST_DIR}/text_file.cpp)
target_link_libraries(program_support PUBLIC tenlay_develop PRIVATE CLI11::CLI11 simdutf::simdutf)
target_compile_options(program_support PRIVATE -O0)

add_library(program_threads INTERFACE)
find_package(OpenMP QUIET)
if(OpenMP_CXX_FOUND)
  # By its flag and not by its path, so that a program shares the runtime that oneDNN or simdutf's folder brings.
  target_compile_options(program_threads INTERFACE ${OpenMP_CXX_FLAGS})
  target_link_options(program_threads INTERFACE ${OpenMP_CXX_FLAGS})
endif()
