// The scratch that CMSIS-NN 99f736a asks for. With ExecuTorch's run-time checks on, a plan must give exactly this.
#pragma once

#include <cstdint>

#include "tenlay/delegate/cortex_m.hpp"

namespace tenlay::cortex_m {

/// CMSIS-NN chooses some kernels differently under Arm's own compiler.
enum class compiler : std::uint8_t { other, arm_compiler_6 };

struct scratch_size {
  verdict answer;  ///< The operator's verdict. Unless it accepts, `bytes` is 0.
  std::int64_t bytes = 0;
};

}  // namespace tenlay::cortex_m

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace cm {

using cortex_m::compiler;
using cortex_m::extension;

/// The kernels and their scratch are the same under either.
constexpr cortex_m::layout contract_for(const tensor_spec& image) noexcept {
  const bool is_contiguous = order_of(image) == contiguous_order(image.sizes.size());
  return is_contiguous ? cortex_m::layout::explicit_copies : cortex_m::layout::legacy;
}

// `check_conv` has bounded each factor here by 2^16, so nothing overflows.

/// What the MVE kernel for a single row needs, or -1 if its padded ends meet and the general kernel runs.
constexpr std::int64_t row_conv_scratch(const sliding_axis& x, std::int64_t channels) noexcept {
  const std::int64_t odd = ((x.output() - 1) * x.stride + x.kernel - x.input) % 2;
  const std::int64_t left = parts_of(x.before, x.stride);
  const std::int64_t right =
      x.before + odd == 0 ? 0 : larger<std::int64_t>(1, (x.before + odd + x.stride - 1) / x.stride);
  if (left + right > x.output()) return -1;
  return channels * larger(x.kernel + x.before, x.kernel - 1 + (odd != 0 ? right : x.before));
}

constexpr std::int64_t conv_scratch(const conv_spec& conv, extension core, compiler built_by) noexcept {
  const window_measures window = measure_window(conv);
  const bool one_group = conv.params.groups == 1;
  if (one_group && window.kernel_area == 1 && window.padding == 0 && window.dilation == 1) {
    return core == extension::dsp && built_by == compiler::arm_compiler_6 && window.stride == 1 ? 4 * window.channels
                                                                                                : 0;
  }
  const std::int64_t depth = window.kernel_area * window.channels;
  if (core != extension::mve) return 16 * parts_of(depth, 4);
  const sliding_axis x = columns_of(conv);
  const bool one_row = one_group && rows_of(conv).input == 1 && window.kernel_height == 1 && x.dilation == 1 &&
                       x.stride * window.channels % 4 == 0;
  const std::int64_t for_row = one_row ? row_conv_scratch(x, window.channels) : -1;
  return for_row >= 0 ? for_row : 64 * parts_of(depth, 16);
}

constexpr std::int64_t depthwise_scratch(const conv_spec& conv, extension core, compiler built_by) noexcept {
  const window_measures window = measure_window(conv);
  const std::int64_t outputs = output_channels(conv);
  if (core == extension::mve && window.channels == 1 && outputs > 1 && built_by != compiler::arm_compiler_6) {
    return conv_scratch(conv, core, built_by) + window.kernel_area * outputs;
  }
  if (core == extension::scalar || outputs != window.channels || window.dilation != 1) return 0;
  if (core == extension::mve) return 496 * window.kernel_area;
  const bool has_own_kernel = window.kernel_height == 3 && window.kernel_width == 3 && window.padding <= 1;
  return has_own_kernel ? 0 : 2 * window.kernel_area * window.channels;
}

}  // namespace cm
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

namespace tenlay::cortex_m {
namespace rule {

inline constexpr delegate_rule scratch_tconv{
    "cm.scratch.tconv", "the convolution is not transposed, because tenlay has no formula for that scratch",
    rule_source::tenlay};

}  // namespace rule

inline namespace TENLAY_ISA_KEY {

constexpr scratch_size scratch_for(const conv_spec& conv, extension core,
                                   compiler built_by = compiler::other) noexcept {
  const verdict answer =
      check_conv(conv, detail::cm::contract_for(conv.input)) & verdict::require(rule::scratch_tconv, !conv.transposed);
  if (!answer.accepted()) return {answer};
  return {answer, uses_depthwise_kernel(conv, core) ? detail::cm::depthwise_scratch(conv, core, built_by)
                                                    : detail::cm::conv_scratch(conv, core, built_by)};
}

constexpr scratch_size scratch_for(const matmul_spec& matmul, extension core) noexcept {
  const verdict answer = check_matmul(matmul.a, matmul.b);
  if (!answer.accepted() || core != extension::mve) return {answer};
  return {answer, detail::saturating_product(4, matmul.b.sizes[matmul.b.sizes.size() - 1])};
}

constexpr scratch_size scratch_for(const pool_spec& pool, extension core) noexcept {
  const verdict answer = check_pool(pool, detail::cm::contract_for(pool.input));
  const bool needed = answer.accepted() && pool.kind == pool_kind::average && core == extension::dsp;
  return {answer, needed ? detail::saturating_product(4, pool.input.sizes[1]) : 0};
}

/// The sums of each output's weights. ExecuTorch stores them as a constant instead.
constexpr scratch_size scratch_for(const linear_spec& linear, extension core) noexcept {
  const verdict answer = check_linear(linear);
  return {answer,
          answer.accepted() && core == extension::mve ? detail::saturating_product(4, linear.weights.sizes[0]) : 0};
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::cortex_m
