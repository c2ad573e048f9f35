#pragma once

#include "tenlay/core/detail/unaligned.hpp"
#include "tenlay/kernels/requantize/word_scaler.hpp"
#include "tenlay/kernels/small_conv/contract.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace scalar {

inline bool scales_in_words(const channel_factors* factors, index_t count, const small_scaling& scaling) noexcept {
  return scaling.rule != rounding::fp32 && (scaling.all_narrow || !has_wide(factors, count, scaling));
}

/// One channel's sums to bytes.
class channel_writer {
 public:
  TENLAY_NOINLINE channel_writer(const channel_factors& factors, const small_scaling& scaling) noexcept
      : narrow_(factors, scaling.rule), scaling_(scaling), in_words_(scales_in_words(&factors, 1, scaling)) {
    if (!in_words_) wide_ = {factors, scaling.rule};
  }

  TENLAY_NOINLINE std::int8_t operator()(std::uint32_t wrapped) const noexcept {
    const auto sum = static_cast<std::int32_t>(wrapped);
    const std::int32_t scaled = in_words_ ? narrow_(sum) : wide_(sum);
    return static_cast<std::int8_t>(clamped(scaled + scaling_.output_zero_point, scaling_.low, scaling_.high));
  }

 private:
  word_scaler narrow_;
  wide_word_scaler wide_;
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

/// What a window's sum gains while the weights keep their zero point.
TENLAY_NOINLINE inline std::uint32_t offset_excess(const std::int8_t* window, index_t depth,
                                                   const small_scaling& scaling) noexcept {
  std::uint32_t sum = 0;
  for (index_t k = 0; k < depth; ++k) sum += static_cast<std::uint32_t>(window[k] - scaling.input_zero_point);
  return sum * static_cast<std::uint32_t>(scaling.weight_zero_point);
}

inline void filter(const filter_block& block, const small_scaling& scaling) noexcept {
  const window_list windows = block.windows;
  const channel_writer to_byte(*block.factors, scaling);
  auto start = static_cast<std::uint32_t>(block.factors->bias);
  for (index_t k = 0; k < windows.depth; ++k)
    start -= static_cast<std::uint32_t>(block.weights[k] * scaling.input_zero_point);
  for (index_t p = 0; p < windows.count; ++p) {
    const std::int8_t* const window = windows.first + p * windows.pitch;
    std::uint32_t sum = start + dot(window, block.weights, windows.depth);
    if (scaling.weight_zero_point != 0) sum -= offset_excess(window, windows.depth, scaling);
    block.out[p * block.out_stride] = to_byte(sum);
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
          block.weight_row_stride - 2 * columns * channels,
          zero_point};
}

template <class Channels, auto Visit>
TENLAY_LEAF void visit_line(const Channels& channels, const std::int8_t* input, std::int8_t* out, index_t count,
                            index_t advance, index_t out_stride) noexcept {
  for (index_t i = 0; i < count; ++i) (channels.*Visit)(input + i * advance, out + i * out_stride);
}

/// Calls channels.narrow(first tap, output), or else `wide`, for each pixel, in lines along the longer side.
template <class Channels>
TENLAY_ALWAYS_INLINE void for_each_window(const depthwise_block& block, const Channels& channels, bool wide) noexcept {
  const auto visit = wide ? visit_line<Channels, &Channels::wide> : visit_line<Channels, &Channels::narrow>;
  const bool down = block.pixels.height > block.pixels.width;
  const auto along = [down](size2d pair) { return down ? pair.height : pair.width; };
  const auto across = [down](size2d pair) { return down ? pair.width : pair.height; };
  for (index_t line = 0; line < across(block.pixels); ++line) {
    visit(channels, block.input + line * across(block.advances), block.out + line * across(block.out_strides),
          along(block.pixels), along(block.advances), along(block.out_strides));
  }
}

inline std::uint32_t window_sum(const depthwise_block& block, const std::int8_t* window,
                                std::int32_t zero_point) noexcept {
  auto sum = static_cast<std::uint32_t>(block.factors->bias);
  const index_t step = block.tap_strides.width;
  for (index_t y = 0; y < block.taps.height; ++y) {
    const std::int8_t* const weights = block.weights + y * block.weight_row_stride;
    index_t tap = y * block.tap_strides.height;
    for (const std::int8_t* weight = weights; weight != weights + 2 * block.taps.width; weight += 2, tap += step)
      sum += static_cast<std::uint32_t>((window[tap] - zero_point) *
                                        read<std::int16_t>(__builtin_assume_aligned(weight, 2)));
  }
  return sum;
}

inline void widen_taps(std::int8_t* weights, index_t count, std::int32_t zero_point) noexcept {
  for (index_t i = 0; i < count; ++i)
    write(__builtin_assume_aligned(weights + 2 * i, 2), static_cast<std::int16_t>(weights[count + i] - zero_point));
}

inline void depthwise(const depthwise_block& block, const small_scaling& scaling) noexcept {
  const channel_writer to_byte(*block.factors, scaling);
  for (index_t row = 0; row < block.pixels.height; ++row) {
    const std::int8_t* const windows = block.input + row * block.advances.height;
    std::int8_t* const out = block.out + row * block.out_strides.height;
    for (index_t p = 0; p < block.pixels.width; ++p)
      out[p * block.out_strides.width] =
          to_byte(window_sum(block, windows + p * block.advances.width, scaling.input_zero_point));
  }
}

inline constexpr small_conv_kernel small_dense{
    "conv_s8_small_scalar", isa::scalar, conv_kind::dense, 1, nullptr, filter, nullptr, nullptr, nullptr};
inline constexpr small_conv_kernel small_depthwise{"depthwise_s8_small_scalar",
                                                   isa::scalar,
                                                   conv_kind::depthwise,
                                                   1,
                                                   nullptr,
                                                   nullptr,
                                                   nullptr,
                                                   widen_taps,
                                                   depthwise};

}  // namespace scalar
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
