#pragma once

#include "tenlay/core/detail/unaligned.hpp"
#include "tenlay/kernels/small_conv/word_writer.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace scalar {

inline std::uint32_t total(const std::int8_t* values, index_t count) noexcept {
  std::uint32_t sum = 0;
  for (index_t i = 0; i < count; ++i) sum += static_cast<std::uint32_t>(values[i]);
  return sum;
}

/// Calls copy(from, to) for each run.
template <class Copy>
TENLAY_ALWAYS_INLINE void for_each_run(const run_list& given, const std::int8_t* from, std::int8_t* to,
                                       const Copy& copy) noexcept {
  const run_list runs = given;  // Stores of bytes could alias the original.
  index_t row = 0;
  do {
    const std::int8_t* source = from + row * runs.from_strides.height;
    std::int8_t* destination = to + row * runs.to_strides.height;
    copy(source, destination);
    for (index_t left = runs.windows; --left != 0;)
      copy(source += runs.from_strides.width, destination += runs.to_strides.width);
  } while (++row != runs.rows);
}

inline void gather(const run_list& runs, const std::int8_t* from, std::int8_t* to) noexcept {
  if (runs.bytes == 1) return for_each_run(runs, from, to, [](auto* source, auto* byte) { *byte = *source; });
  for_each_run(runs, from, to, [bytes = runs.bytes](const std::int8_t* source, std::int8_t* destination) {
    index_t at = bytes - 1;
    do {
      destination[at] = source[at];
    } while (--at >= 0);
  });
}

constexpr window_list prepared(const dense_block& block) noexcept { return block.windows; }

TENLAY_NOINLINE inline std::int32_t dot(const std::int8_t* a, const std::int8_t* b, index_t count,
                                        std::int32_t start) noexcept {
  auto sum = static_cast<std::uint32_t>(start);
  for (; count >= 4; count -= 4, a += 4, b += 4)
    sum += static_cast<std::uint32_t>(a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3]);
  while (--count >= 0) sum += static_cast<std::uint32_t>(a[count] * b[count]);
  return static_cast<std::int32_t>(sum);
}

inline void sum_windows(const small_filters& bank, const window_list& windows, std::int32_t* sums) noexcept {
  for (index_t c = 0; c < bank.count; ++c) {
    for (index_t p = 0; p < windows.count; ++p)
      sums[p * bank_channels + c] =
          dot(windows.first + p * windows.pitch, bank.weights + c * bank.pitch, windows.depth, bank.factors->starts[c]);
  }
}

TENLAY_NOINLINE inline void take_excesses(const std::int32_t* excesses, index_t count, std::int32_t* sums) noexcept {
  for (index_t p = 0; p < count; ++p, sums += bank_channels) {
    const auto excess = static_cast<std::uint32_t>(excesses[p]);
    TENLAY_UNROLL
    for (index_t c = 0; c < bank_channels; ++c)
      sums[c] = static_cast<std::int32_t>(static_cast<std::uint32_t>(sums[c]) - excess);
  }
}

/// Calls stage(from, to) for each pixel.
template <class Stage>
TENLAY_ALWAYS_INLINE void for_each_staged(const depthwise_source& given, index_t row_bytes,
                                          const Stage& stage) noexcept {
  const depthwise_source source = given;  // Stores of bytes could alias the original.
  index_t row = 0;
  do {
    const std::int8_t* from = source.data + row * source.strides.height;
    std::int8_t* to = source.staged + row * row_bytes;
    const std::int8_t* const end = to + source.pixels.width * staged_pixel_bytes;
    for (stage(from, to); (to += staged_pixel_bytes) != end;) stage(from += source.strides.width, to);
  } while (++row != source.pixels.height);
}

inline void stage_apart(const depthwise_source& source, const std::int32_t* offsets, index_t row_bytes) noexcept {
  for_each_staged(source, row_bytes, [offsets](const std::int8_t* from, std::int8_t* to) {
    for (index_t c = 0; c < bank_channels; ++c)
      write(__builtin_assume_aligned(to + 2 * c, 2), std::int16_t{from[offsets[c]]});
  });
}

inline void stage_adjacent(const depthwise_source& source, index_t first, index_t row_bytes) noexcept {
  for_each_staged(source, row_bytes, [first](const std::int8_t* from, std::int8_t* to) {
    TENLAY_UNROLL
    for (index_t c = 0; c < bank_channels; ++c)
      write(__builtin_assume_aligned(to + 2 * c, 2), std::int16_t{from[first + c]});
  });
}

TENLAY_NOINLINE inline std::int32_t staged_dot(const depthwise_block& block, const std::int8_t* window,
                                               const std::int8_t* weights, std::int32_t start) noexcept {
  const auto half = [](const std::int8_t* from) { return read<std::int16_t>(__builtin_assume_aligned(from, 2)); };
  const index_t run = block.taps.width * staged_pixel_bytes;
  auto sum = static_cast<std::uint32_t>(start);
  for (index_t rows = block.taps.height;; window += block.staged_row_bytes, weights += run) {
    index_t at = run;
    do {
      at -= staged_pixel_bytes;
      sum += static_cast<std::uint32_t>(half(window + at) * half(weights + at));
    } while (at != 0);
    if (--rows == 0) return static_cast<std::int32_t>(sum);
  }
}

inline void sum_taps(const small_filters& bank, const depthwise_block& block) noexcept {
  const index_t pixels = block.out.pixels.height * block.out.pixels.width;
  for (index_t c = 0; c < bank.count; ++c) {
    for (index_t p = 0; p < pixels; ++p)
      block.sums[p * bank_channels + c] =
          staged_dot(block, block.staged + block.windows[p] + 2 * c, bank.weights + 2 * c, bank.factors->starts[c]);
  }
}

#include "tenlay/kernels/small_conv/banks.inl"

inline constexpr small_conv_kernel small_dense{
    "conv_s8_small_scalar", isa::scalar, conv_kind::dense, false, dense, gather, total, nullptr};
inline constexpr small_conv_kernel small_depthwise{
    "depthwise_s8_small_scalar", isa::scalar, conv_kind::depthwise, false, nullptr, nullptr, nullptr, depthwise};

}  // namespace scalar
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
