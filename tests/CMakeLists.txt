tenlay_require(Catch2)
tenlay_require(dlpack)
tenlay_require(simde)
include(${Catch2_DIR}/Catch.cmake)

# The slowest files come first, so that they do not hold up the end of a parallel build.
add_executable(tenlay_tests
  support/emulated_rows.cpp
  support/shipped_rows.cpp
  support/tiers.cpp
  support/emulated_avx_vnni.cpp
  support/conv_case.cpp
  support/expect.cpp
  support/fenced.cpp
  support/test_tensor.cpp
  core/values_test.cpp
  cpu/dispatch_test.cpp
  delegate/cortex_m_rules.cpp
  delegate/ethos_u55_rules.cpp
  delegate/ethos_u55_test.cpp
  delegate/ethos_u85_rules.cpp
  delegate/plans_test.cpp
  delegate/tosa_rules.cpp
  delegate/well_formed_rules.cpp
  delegate/xnnpack_rules.cpp
  interop/dlpack_test.cpp
  io/bundle_test.cpp
  io/npy_test.cpp
  io/program_test.cpp
  io/verify_test.cpp
  kernels/transpose_test.cpp
  layout/algebra_test.cpp
  layout/any_algebra_test.cpp
  layout/orders_test.cpp
  layout/tensor_test.cpp
  layout/view_test.cpp
  ops/add_s8_test.cpp
  ops/blocked_test.cpp
  ops/conv2d_s8_refusal_test.cpp
  ops/conv2d_s8_test.cpp
  ops/convert_test.cpp
  ops/copy_test.cpp
  ops/dim_order_ops_test.cpp
  ops/dynamic_linear_test.cpp
  ops/factors_test.cpp
  ops/gemm_batch_test.cpp
  ops/gemm_test.cpp
  ops/int8_layers_test.cpp
  ops/int8_vectors_test.cpp
  ops/life_cycle_test.cpp
  ops/packed_weights_test.cpp
  ops/pad_concatenate_test.cpp
  ops/pool2d_s8_test.cpp
  ops/quantize_test.cpp
  ops/quantize_weights_test.cpp
  ops/softmax_s8_test.cpp
  plan/arena_test.cpp
  plan/graph_test.cpp
  plan/layouts_test.cpp
  programs/text_test.cpp)
target_link_libraries(tenlay_tests PRIVATE tenlay_develop Catch2::Catch2WithMain simde::simde dlpack::dlpack)
target_compile_definitions(tenlay_tests PRIVATE
  TENLAY_VECTORS="${TENLAY_VECTORS}" TENLAY_SOURCE="${PROJECT_SOURCE_DIR}" TENLAY_PROGRAMS="$<TARGET_FILE_DIR:tenlay_tests>")
set_source_files_properties(support/emulated_rows.cpp PROPERTIES COMPILE_OPTIONS -Wno-psabi)

if(TARGET tour)
  target_sources(tenlay_tests PRIVATE programs/bundles_test.cpp programs/examples_test.cpp)
  add_dependencies(tenlay_tests tour keyword_spotting embed_model inspect_program bundle_program)
endif()
if(TARGET check_delegates)
  target_sources(tenlay_tests PRIVATE programs/delegates_test.cpp)
  add_dependencies(tenlay_tests check_delegates own_target)
endif()
if(TARGET layout_lab)
  target_sources(tenlay_tests PRIVATE programs/lab_test.cpp programs/lab_input_test.cpp)
  add_dependencies(tenlay_tests layout_lab)
endif()
if(TARGET bench_harness)
  target_sources(tenlay_tests PRIVATE programs/bench_test.cpp)
  add_dependencies(tenlay_tests bench_permute bench_convert bench_conv_s8 bench_gemm_bf16 bench_linear_8da4w)
endif()
catch_discover_tests(tenlay_tests)

option(TENLAY_BUILD_CHECKS "Also test the headers under other flags, CPUs and build systems. Needs QEMU and cross compilers." OFF)
if(TENLAY_BUILD_CHECKS)
  add_subdirectory(build)
  if(TARGET embed_model AND CMAKE_CXX_COMPILER_ID STREQUAL GNU) # It has a compiler of its own, so once is enough.
    add_subdirectory(firmware)
  endif()
  if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
    add_subdirectory(fuzz)
  endif()
endif()
