// With a fixed target, memory can be sized while compiling.
#define TENLAY_FIXED_TARGET 1
#undef TENLAY_SEPARATE_KERNELS
#include "tests/build/every_operator.hpp"

namespace {

constexpr tenlay::dims filters{8, 3, 3, 3};
unsigned char exact_storage[*tenlay::conv2d_s8::storage_bytes(filters, {})];
unsigned char exact_scratch[*tenlay::conv2d_s8::scratch_bound(filters, {}, {1, 3, 3, 3})];
static_assert(*tenlay::linear_bf16::storage_bytes({8, 8}) > 128 && *tenlay::linear_bf16::scratch_bound({8, 8}, 1) > 0);
static_assert(*tenlay::linear_8da4w::storage_bytes({8, 16}, {8, 1}) > 128 &&
              *tenlay::linear_8da4w::scratch_bound({8, 16}, {8, 1}, 1) > 0);
static_assert(*tenlay::linear_s8::storage_bytes({8, 8}) > 64 && *tenlay::linear_s8::scratch_bound({8, 8}, 1) > 0);
static_assert(*tenlay::gemm_scratch_bound({4, 2, 8}, {8, 8}) > 0);

bool runs_in_exact_memory() {
  std::int8_t ones[8 * 27];
  std::int8_t output[8] = {};
  const float scale = 1;
  const auto conv = tenlay::conv2d_s8::create(
      filled<view<std::int8_t, extents<8, 3, 3, 3>>>(ones, std::int8_t{1}), tenlay::no_bias,
      tenlay::requantization::fp32(view<const float, extents<1>>(&scale)), {}, {exact_storage, sizeof(exact_storage)});
  return conv->run(view<std::int8_t, extents<1, 3, 3, 3>>(ones), view<std::int8_t, extents<1, 8, 1, 1>>(output),
                   tenlay::scratch{exact_scratch, sizeof(exact_scratch)})
             .ok() &&
         output[7] == 27;
}

}  // namespace

int main() { return runs_in_exact_memory() && every_operator_works() ? 0 : 1; }
