// What the rows of every family of float kernels have.
#pragma once

#include <utility>

#include "tenlay/core/bf16.hpp"
#include "tenlay/core/f16.hpp"
#include "tenlay/core/params.hpp"
#include "tenlay/cpu/detail/dispatch.hpp"

namespace tenlay::detail {

/// `to` may be where `from` starts.
using narrow_fn = void(const float* from, index_t count, bf16* to) noexcept;

/// Kernels work on f32. These take activations from bf16, and back.
struct float_casts {
  /// `from` may be the second half of the memory at `to`.
  void (*widen)(const bf16* from, index_t count, float* to) noexcept;
  narrow_fn* narrow;
  void (*widen_f16)(const f16* from, index_t count, float* to) noexcept = nullptr;
};

/// For a family whose rows each do all of its work.
enum class float_kind : std::uint8_t { any };

/// A range, with which of its ends can change a value.
struct float_bounds {
  TENLAY_KEYED constexpr float_bounds(float_range ends = no_clamp) noexcept
      : range(ends),
        has_low(bit_cast<std::uint32_t>(ends.low) != bit_cast<std::uint32_t>(no_clamp.low)),
        has_high(bit_cast<std::uint32_t>(ends.high) != bit_cast<std::uint32_t>(no_clamp.high)) {}

  float_range range;
  bool has_low, has_high;
};

}  // namespace tenlay::detail
