#pragma once

#include <cstdint>

#include "tenlay/core/detail/arithmetic.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

/// A window with its input, in int64 that saturates: verdicts are about other machines, and about sizes that none has.
/// The functions need a well-formed axis.
struct sliding_axis {
  std::int64_t input, kernel, stride, dilation, before, after;

  constexpr std::int64_t span() const noexcept { return saturating_sum(saturating_product(kernel - 1, dilation), 1); }
  constexpr std::int64_t padded() const noexcept { return saturating_sum(input, saturating_sum(before, after)); }
  /// How far the window can move.
  constexpr std::int64_t travel() const noexcept { return padded() - span(); }

  /// Whether ceil mode adds a window that runs over the end. None starts in the trailing padding.
  constexpr bool has_partial_window() const noexcept {
    if (travel() < 0) return true;
    const std::int64_t start = saturating_product(travel() / stride + 1, stride);
    return travel() % stride != 0 && start < input + before;
  }

  constexpr std::int64_t output(bool ceil_mode = false) const noexcept {
    if (travel() < 0) return 1;
    return travel() / stride + (ceil_mode && has_partial_window() ? 2 : 1);
  }

  /// Before the padding is cut off.
  constexpr std::int64_t transposed_output(std::int64_t output_padding) const noexcept {
    return saturating_sum(saturating_sum(saturating_product(input - 1, stride), span()), output_padding);
  }
};

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
