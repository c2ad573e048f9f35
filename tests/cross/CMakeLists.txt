# The tests that run kernels, built for another architecture and run under QEMU or node.
find_file(TENLAY_CATCH2_HEADER catch2/catch.hpp PATHS /usr/include REQUIRED DOC "Catch2 2, from Debian's catch2")
configure_file(${TENLAY_CATCH2_HEADER} include/catch2/catch.hpp COPYONLY) # Apart from the host's other headers.

set(sources support/shipped_rows.cpp support/engine.cpp support/tiers.cpp cross/main.cpp support/conv_case.cpp
  support/expect.cpp support/test_tensor.cpp support/watched.cpp cpu/dispatch_test.cpp kernels/transpose_test.cpp)
set(operators add_s8 attention bands binary_s8 conv2d_s8 conv2d_s8_constants conv2d_s8_refusal conv_f32 convert copy
  elementwise_f32 folds_f32 gemm_batch int8_layers int8_products lines_s8 lookup_s8 pool2d_s8 quantize reduce_s8 resize_s8
  token_ops)
if(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL arm) # A Cortex-M has too little memory for these, and no files.
  list(APPEND operators dynamic_linear gemm packed_weights scratch)
  add_compile_definitions(TENLAY_VECTORS="${TENLAY_VECTORS}")
  if(EXISTS ${TENLAY_VECTORS})
    list(APPEND operators int8_vectors)
    list(APPEND sources net/published_test.cpp)
  endif()
endif()
list(TRANSFORM operators REPLACE ".+" "ops/\\0_test.cpp")
list(APPEND sources ${operators})
list(TRANSFORM sources PREPEND ../)

add_executable(cross_tests ${sources})
include(../by_folder.cmake)
compile_tests_by_folder(cross_tests)
target_link_libraries(cross_tests PRIVATE tenlay_develop)
target_include_directories(cross_tests SYSTEM PRIVATE catch2_v2 ${CMAKE_CURRENT_BINARY_DIR}/include)
target_compile_definitions(cross_tests PRIVATE TENLAY_CROSS_TESTS CATCH_CONFIG_FAST_COMPILE CATCH_CONFIG_DISABLE_MATCHERS)
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0)

# Without a fixed target the tables keep every row, so one CPU also runs the kernels below its own.
target_compile_definitions(cross_tests PRIVATE TENLAY_FIXED_TARGET=0)
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  target_sources(cross_tests PRIVATE ../support/fenced.cpp)
  target_link_options(cross_tests PRIVATE -static)
else()
  target_compile_definitions(cross_tests PRIVATE CATCH_CONFIG_NO_POSIX_SIGNALS CATCH_CONFIG_COLOUR_NONE)
endif()

if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  foreach(cpu IN ITEMS max cortex-a76 cortex-a53)
    add_test(NAME "kernels on ${cpu}" COMMAND qemu-aarch64 -cpu ${cpu} $<TARGET_FILE:cross_tests>)
    set_tests_properties("kernels on ${cpu}" PROPERTIES ENVIRONMENT EMULATED_CPU=${cpu})
  endforeach()
elseif(CMAKE_SYSTEM_PROCESSOR STREQUAL armv7)
  add_test(NAME "kernels on cortex-a9" COMMAND qemu-arm -cpu cortex-a9 $<TARGET_FILE:cross_tests>)
elseif(CMAKE_SYSTEM_PROCESSOR STREQUAL wasm32)
  target_sources(cross_tests PRIVATE unfenced.cpp)
  set_target_properties(cross_tests PROPERTIES SUFFIX .js)
  add_test(NAME "kernels under node" COMMAND node $<TARGET_FILE:cross_tests>)
  set_tests_properties("kernels under node" PROPERTIES PASS_REGULAR_EXPRESSION "All tests passed")
else()
  enable_language(ASM)
  add_library(bare_metal OBJECT bare_metal/start.S bare_metal/fenced.cpp)
  target_include_directories(bare_metal PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_options(bare_metal INTERFACE --specs=rdimon.specs LINKER:-Ttext-segment=0x60000000,--section-start=.vectors=0)
  set(board qemu-system-arm -M mps3-an547 -display none -serial none -monitor none -semihosting -kernel)

  target_link_libraries(cross_tests PRIVATE bare_metal)
  add_test(NAME "kernels on cortex-m55" COMMAND ${board} $<TARGET_FILE:cross_tests>)
  set_tests_properties("kernels on cortex-m55" PROPERTIES PASS_REGULAR_EXPRESSION "All tests passed")

  add_executable(fence_check bare_metal/fence_check.cpp)
  target_link_libraries(fence_check PRIVATE bare_metal)
  add_test(NAME "a fence faults on cortex-m55" COMMAND ${board} $<TARGET_FILE:fence_check>)
  set_tests_properties("a fence faults on cortex-m55" PROPERTIES PASS_REGULAR_EXPRESSION "last byte 165\nfault")
endif()
