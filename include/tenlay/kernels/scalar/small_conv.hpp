#pragma once

#include "tenlay/kernels/scalar/word_scaler.hpp"
#include "tenlay/kernels/small_conv.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace scalar {

constexpr bool scales_in_words(const small_scaling& scaling) noexcept {
  return scaling.fits_words && scaling.rule != rounding::fp32;
}

/// One channel's sums to bytes.
class channel_writer {
 public:
  TENLAY_NOINLINE channel_writer(const channel_factors& factors, const small_scaling& scaling) noexcept
      : quick_({factors.multiplier, factors.shift}, scaling.rule),
        exact_({factors.multiplier, factors.shift}, scaling.rule),
        scaling_(scaling),
        in_words_(scales_in_words(scaling)) {}

  TENLAY_NOINLINE std::int8_t operator()(std::int32_t sum) const noexcept {
    const std::int32_t scaled = in_words_ ? quick_(sum) : exact_(sum);
    return static_cast<std::int8_t>(clamped(scaled + scaling_.output_zero_point, scaling_.low, scaling_.high));
  }

 private:
  word_scaler quick_;
  exact_scaler exact_;
  const small_scaling& scaling_;
  bool in_words_;
};

/// Wraps, as the sums that it corrects may.
TENLAY_NOINLINE inline std::uint32_t dot(const std::int8_t* a, const std::int8_t* b, index_t count) noexcept {
  std::uint32_t sum = 0;
  for (; count >= 4; count -= 4, a += 4, b += 4)
    sum += static_cast<std::uint32_t>(a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3]);
  while (--count >= 0) sum += static_cast<std::uint32_t>(a[count] * b[count]);
  return sum;
}

inline void filter(const filter_block& block, const small_scaling& scaling) noexcept {
  const window_list windows = block.windows;
  const channel_writer to_byte(*block.factors, scaling);
  auto start = static_cast<std::uint32_t>(block.factors->bias);
  for (index_t k = 0; k < windows.depth; ++k)
    start -= static_cast<std::uint32_t>(block.weights[k] * scaling.input_zero_point);
  for (index_t p = 0; p < windows.count; ++p) {
    const std::uint32_t sum = start + dot(windows.first + p * windows.pitch, block.weights, windows.depth);
    block.out[p * block.out_stride] = to_byte(static_cast<std::int32_t>(sum));
  }
}

/// How a kernel walks the taps of a window. The skips lead from the end of a row to the start of the next.
struct tap_walk {
  index_t rows, columns, step, input_skip, weight_skip;
  std::int32_t zero_point;
};

constexpr tap_walk walk_of(const depthwise_block& block, index_t channels, std::int32_t zero_point) noexcept {
  const index_t columns = block.taps.width;
  return {block.taps.height,
          columns,
          block.tap_strides.width,
          block.tap_strides.height - columns * block.tap_strides.width,
          block.weight_row_stride - columns * channels,
          zero_point};
}

template <class Visit>
TENLAY_LEAF void visit_line(const Visit& visit, const std::int8_t* input, std::int8_t* out, index_t count,
                            index_t advance, index_t out_stride) noexcept {
  for (index_t i = 0; i < count; ++i) visit(input + i * advance, out + i * out_stride);
}

/// Calls visit(first tap, output) for each pixel, in lines along the longer side.
template <class Visit>
TENLAY_ALWAYS_INLINE void for_each_window(const depthwise_block& block, const Visit& visit) noexcept {
  const bool down = block.pixels.height > block.pixels.width;
  const auto along = [down](size2d pair) { return down ? pair.height : pair.width; };
  const auto across = [down](size2d pair) { return down ? pair.width : pair.height; };
  for (index_t line = 0; line < across(block.pixels); ++line) {
    visit_line(visit, block.input + line * across(block.advances), block.out + line * across(block.out_strides),
               along(block.pixels), along(block.advances), along(block.out_strides));
  }
}

inline void depthwise(const depthwise_block& block, const small_scaling& scaling) noexcept {
  const channel_writer to_byte(*block.factors, scaling);
  for_each_window(block, [&](const std::int8_t* window, std::int8_t* out) {
    std::int32_t sum = block.factors->bias;
    for (index_t y = 0; y < block.taps.height; ++y) {
      const std::int8_t* const row = window + y * block.tap_strides.height;
      const std::int8_t* const weights = block.weights + y * block.weight_row_stride;
      for (index_t x = 0; x < block.taps.width; ++x)
        sum += (row[x * block.tap_strides.width] - scaling.input_zero_point) * weights[x];
    }
    *out = to_byte(sum);
  });
}

inline constexpr small_conv_kernel small_dense{
    "conv_s8_small_scalar", isa::scalar, conv_kind::dense, 1, nullptr, nullptr, filter, nullptr, nullptr};
inline constexpr small_conv_kernel small_depthwise{
    "depthwise_s8_small_scalar", isa::scalar, conv_kind::depthwise, 1, nullptr, nullptr, nullptr, nullptr, depthwise};

}  // namespace scalar
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
