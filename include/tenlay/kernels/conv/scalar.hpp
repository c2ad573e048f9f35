#pragma once

#include <cstdint>

#include "tenlay/core/detail/unaligned.hpp"
#include "tenlay/kernels/conv/contract.hpp"
#include "tenlay/kernels/requantize/scalar.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace scalar {

inline constexpr index_t conv_panel = 16;

template <conv_format Format>
void stage_conv_input(const std::int8_t* src, index_t src_stride, index_t runs, index_t length, std::int32_t zero_point,
                      std::byte* staged) noexcept {
  for (index_t run = 0; run < runs; ++run) {
    for (index_t i = 0; i < length; ++i, staged += value_bytes(Format)) {
      using staged_type = std::conditional_t<value_bytes(Format) == 2, std::int16_t, std::uint8_t>;
      write(staged, static_cast<staged_type>(staged_value(Format, src[run * src_stride + i], zero_point)));
    }
  }
}

/// One step for one channel. Unsigned, because sums may wrap.
inline std::uint32_t pair_product(const std::byte* first, const std::byte* second, const std::byte* weights) noexcept {
  return static_cast<std::uint32_t>(std::int32_t{read<std::int16_t>(first)} * read<std::int16_t>(weights) +
                                    std::int32_t{read<std::int16_t>(second)} * read<std::int16_t>(weights + 2));
}

inline void accumulate_dense(const conv_block& block, const conv_target& target) noexcept {
  for (index_t p = 0; p < block.pixel_count; ++p) {
    std::uint32_t sums[conv_panel];
    std::memcpy(sums, block.panel, sizeof(sums));
    const std::byte* weights = block.panel + sizeof(sums);
    for (index_t tap = 0; tap < block.tap_count; ++tap) {
      const std::byte* input = block.pixels[p] + block.taps[tap];
      for (index_t step = 0; step < block.steps; ++step, input += 4, weights += sizeof(sums)) {
        for (index_t c = 0; c < conv_panel; ++c) sums[c] += pair_product(input, input + 2, weights + 4 * c);
      }
    }
    std::memcpy(static_cast<std::int32_t*>(target.data) + p * target.pixel_stride, sums, sizeof(sums));
  }
}

inline void accumulate_depthwise(const conv_block& block, const conv_target& target) noexcept {
  for (index_t p = 0; p < block.pixel_count; ++p) {
    std::uint32_t sums[conv_panel];
    std::memcpy(sums, block.panel, sizeof(sums));
    const std::byte* weights = block.panel + sizeof(sums);
    for (index_t tap = 0; tap < block.tap_count; tap += 2, weights += sizeof(sums)) {
      const std::byte* first = block.pixels[p] + block.input_offset + block.taps[tap];
      const std::byte* second = block.pixels[p] + block.input_offset + block.taps[tap + 1];
      for (index_t c = 0; c < conv_panel; ++c) sums[c] += pair_product(first + 2 * c, second + 2 * c, weights + 4 * c);
    }
    std::memcpy(static_cast<std::int32_t*>(target.data) + p * target.pixel_stride, sums, sizeof(sums));
  }
}

inline constexpr conv_kernel conv_dense{"conv_s8_scalar",
                                        isa::scalar,
                                        conv_kind::dense,
                                        conv_format::centered_i16,
                                        conv_panel,
                                        conv_panel,
                                        stage_conv_input<conv_format::centered_i16>,
                                        {accumulate_dense},
                                        requantize};

// With four lanes, depthwise_slot leaves the channels in their own order.
inline constexpr conv_kernel conv_depthwise{"depthwise_s8_scalar",
                                            isa::scalar,
                                            conv_kind::depthwise,
                                            conv_format::centered_i16,
                                            4,
                                            conv_panel,
                                            stage_conv_input<conv_format::centered_i16>,
                                            {accumulate_depthwise},
                                            requantize};

}  // namespace scalar
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
