tenlay_require(Catch2)
tenlay_require(dlpack)
tenlay_require(simde)
include(${Catch2_DIR}/Catch.cmake)

include(${CMAKE_CURRENT_SOURCE_DIR}/by_folder.cmake)

add_library(test_settings INTERFACE)
target_link_libraries(test_settings INTERFACE tenlay_develop Catch2::Catch2WithMain simde::simde dlpack::dlpack)
target_compile_definitions(test_settings INTERFACE
  TENLAY_SOURCE="${PROJECT_SOURCE_DIR}" TENLAY_PROGRAMS="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")

# The programs share the tests' copy of the kernels, which takes a minute to compile.
set(shared_sources ${CMAKE_CURRENT_SOURCE_DIR}/support/shipped_rows.cpp ${CMAKE_CURRENT_SOURCE_DIR}/support/engine.cpp)
set_property(TARGET tenlay_compiled_kernels PROPERTY SOURCES ${shared_sources})

# As libraries of their own, these compile while the programs that some tests run do.
# The kernels are optimized as a user's are. The tests are optimized only as far as their plain loops repay.
set(kernel_sources support/emulated_rows.cpp support/tiers.cpp support/emulated_avx_vnni.cpp)
add_library(tested_kernels OBJECT ${kernel_sources})
set_source_files_properties(support/expect.cpp PROPERTIES COMPILE_DEFINITIONS TENLAY_VECTORS="${TENLAY_VECTORS}")
set_source_files_properties(support/emulated_rows.cpp PROPERTIES COMPILE_OPTIONS "-Wno-psabi;-O1")

add_library(looping_tests OBJECT
  ops/add_s8_test.cpp
  ops/attention_test.cpp
  ops/bands_test.cpp
  ops/binary_s8_test.cpp
  ops/blocked_test.cpp
  ops/conv2d_s8_constants_test.cpp
  ops/conv2d_s8_refusal_test.cpp
  ops/conv2d_s8_split_test.cpp
  ops/conv2d_s8_test.cpp
  ops/conv_f32_test.cpp
  ops/convert_test.cpp
  ops/copy_test.cpp
  ops/dim_order_ops_test.cpp
  ops/dynamic_linear_test.cpp
  ops/elementwise_f32_test.cpp
  ops/factors_test.cpp
  ops/failed_results_test.cpp
  ops/folds_f32_test.cpp
  ops/gemm_batch_test.cpp
  ops/gemm_test.cpp
  ops/int8_layers_test.cpp
  ops/int8_products_test.cpp
  ops/int8_vectors_test.cpp
  ops/life_cycle_test.cpp
  ops/lines_s8_test.cpp
  ops/lookup_s8_test.cpp
  ops/packed_weights_test.cpp
  ops/pad_concatenate_test.cpp
  ops/pool2d_s8_test.cpp
  ops/quantize_test.cpp
  ops/quantize_weights_test.cpp
  ops/rearrange_test.cpp
  ops/reduce_s8_test.cpp
  ops/resize_s8_test.cpp
  ops/scratch_test.cpp
  ops/softmax_s8_test.cpp
  ops/token_ops_test.cpp
  delegate/plans_test.cpp
  kernels/transpose_test.cpp
  net/direct_test.cpp
  net/floats_test.cpp
  net/passes_test.cpp
  net/published_test.cpp
  net/runner_test.cpp
  net/streamed_test.cpp
  net/tflite_test.cpp
  plan/arena_test.cpp
  plan/graph_test.cpp
  plan/layouts_test.cpp
  plan/stream_test.cpp
  support/conv_case.cpp
  support/expect.cpp
  support/fenced.cpp
  support/test_tensor.cpp
  support/watched.cpp)
target_compile_options(looping_tests PRIVATE -O1)

add_library(light_tests OBJECT
  core/values_test.cpp
  cpu/detection_test.cpp
  cpu/dispatch_test.cpp
  delegate/cortex_m_rules.cpp
  delegate/ethos_u55_rules.cpp
  delegate/ethos_u55_test.cpp
  delegate/ethos_u85_rules.cpp
  delegate/tosa_rules.cpp
  delegate/vela_tflite_rules.cpp
  delegate/well_formed_rules.cpp
  delegate/xnnpack_rules.cpp
  interop/dlpack_test.cpp
  interop/team_test.cpp
  io/bundle_test.cpp
  io/gguf_test.cpp
  io/npy_test.cpp
  io/output_file_test.cpp
  io/program_test.cpp
  io/verify_test.cpp
  layout/algebra_test.cpp
  layout/any_algebra_test.cpp
  layout/orders_test.cpp
  layout/tensor_test.cpp
  layout/view_test.cpp
  plan/delegation_test.cpp
  programs/text_test.cpp)
target_compile_options(light_tests PRIVATE -O0)

add_executable(tenlay_tests $<TARGET_OBJECTS:tenlay_compiled_kernels>)
if(TARGET tour)
  target_sources(light_tests PRIVATE programs/bundles_test.cpp programs/examples_test.cpp programs/language_model_test.cpp)
  add_dependencies(tenlay_tests tour keyword_spotting embed_model inspect_program bundle_program language_model)
endif()
if(TARGET check_delegates)
  target_sources(light_tests PRIVATE delegate/answers_test.cpp programs/delegates_test.cpp)
  target_link_libraries(light_tests PUBLIC program_support)
  add_dependencies(tenlay_tests check_delegates own_target)
endif()
if(TARGET layout_lab)
  target_sources(light_tests PRIVATE programs/lab_test.cpp programs/lab_board_test.cpp programs/lab_input_test.cpp)
  add_dependencies(tenlay_tests layout_lab)
endif()
if(TARGET tour AND TARGET layout_lab)
  target_sources(light_tests PRIVATE programs/lost_files_test.cpp)
endif()
if(TARGET bench_harness)
  target_sources(light_tests PRIVATE programs/bench_test.cpp)
  add_dependencies(tenlay_tests bench_permute bench_convert bench_conv_s8 bench_conv_f32 bench_gemm_bf16
    bench_linear_8da4w)
endif()

# The linker keeps the first copy of an inline function, so the most optimized come first.
foreach(part IN ITEMS tested_kernels looping_tests light_tests)
  target_link_libraries(${part} PUBLIC test_settings)
  target_link_libraries(tenlay_tests PRIVATE ${part})
  compile_tests_by_folder(${part})
endforeach()
catch_discover_tests(tenlay_tests)

option(TENLAY_BUILD_CHECKS "Also test the headers under other flags, CPUs and build systems. Needs QEMU and cross compilers." OFF)
if(TENLAY_BUILD_CHECKS)
  # The oracles keep their usual flags. So does the link, where -ffast-math would have subnormals flushed.
  add_executable(tenlay_tests_under_odd_flags ${shared_sources} ${kernel_sources})
  target_compile_options(tenlay_tests_under_odd_flags PRIVATE -funsigned-char -fshort-enums -ffast-math)
  set_target_properties(tenlay_tests_under_odd_flags PROPERTIES EXPORT_COMPILE_COMMANDS OFF) # Linted once is enough.
  target_link_libraries(tenlay_tests_under_odd_flags PRIVATE looping_tests)
  add_test(NAME "kernels under -funsigned-char -fshort-enums -ffast-math" COMMAND tenlay_tests_under_odd_flags)
  set_tests_properties("kernels under -funsigned-char -fshort-enums -ffast-math" PROPERTIES LABELS quick)

  add_subdirectory(build)
  if(TARGET embed_model AND TARGET layout_lab AND CMAKE_CXX_COMPILER_ID STREQUAL GNU) # It has a compiler of its own, so once is enough.
    add_subdirectory(firmware)
  endif()
endif()

option(TENLAY_FUZZ "Also build the fuzzer, and run it briefly. Needs clang." OFF)
if(TENLAY_FUZZ)
  add_subdirectory(fuzz)
endif()
