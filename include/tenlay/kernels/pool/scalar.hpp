#pragma once

#include <cstdint>

#include "tenlay/core/detail/arithmetic.hpp"
#include "tenlay/core/detail/unaligned.hpp"
#include "tenlay/kernels/pool/contract.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace scalar {

constexpr std::int8_t average_of(std::int32_t total, const pool_block& block) noexcept {
  const std::int32_t half = block.divisor / 2;
  return static_cast<std::int8_t>(
      clamped((total + (total > 0 ? half : block.nudge - half)) / block.divisor, block.low, block.high));
}

/// One window. The constant number of channels lets compilers vectorise it at -O2.
template <pool_kind Kind, int Channels>
void pool_window(const pool_block& block, const std::int8_t* window, std::int8_t* out) noexcept {
  using total = std::conditional_t<Kind == pool_kind::average, std::int32_t, std::int8_t>;
  total totals[Channels];
  for (total& each : totals) each = static_cast<total>(Kind == pool_kind::average ? block.start : block.low);
  for (index_t y = 0; y < block.rows; ++y) {
    for (index_t x = 0; x < block.columns; ++x) {
      const std::int8_t* const tap = window + y * block.row_stride + x * block.column_stride;
      for (int c = 0; c < Channels; ++c) {
        totals[c] =
            static_cast<total>(Kind == pool_kind::average ? totals[c] + tap[c] : larger<total>(totals[c], tap[c]));
      }
    }
  }
  for (int c = 0; c < Channels; ++c) {
    out[c] = Kind == pool_kind::average ? average_of(totals[c], block)
                                        : static_cast<std::int8_t>(smaller<std::int32_t>(totals[c], block.high));
  }
}

template <pool_kind Kind>
void pool(const pool_block& given) noexcept {
  constexpr int together = small_core ? 1 : 16;
  const pool_block block = given;  // Stores of bytes could alias the original.
  for (index_t i = 0; i < block.windows; ++i) {
    const std::int8_t* const window = block.input + i * block.window_stride;
    std::int8_t* const out = block.out + i * block.out_stride;
    index_t c = 0;
    for (; c + together <= block.channels; c += together) pool_window<Kind, together>(block, window + c, out + c);
    for (; c < block.channels; ++c) pool_window<Kind, 1>(block, window + c, out + c);
  }
}

inline constexpr pool_kernel average_pool{"avg_pool_s8_scalar", isa::scalar, pool_kind::average,
                                          pool<pool_kind::average>};
inline constexpr pool_kernel max_pool{"max_pool_s8_scalar", isa::scalar, pool_kind::maximum, pool<pool_kind::maximum>};

}  // namespace scalar
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
