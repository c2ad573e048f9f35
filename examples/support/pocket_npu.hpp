// A target of one's own is one header. This accelerator is made up.
#pragma once

#include <tenlay/delegate/limits.hpp>
#include <tenlay/delegate/well_formed.hpp>

namespace pocket_npu {
namespace rule {

inline constexpr std::string_view datasheet = "Pocket NPU datasheet, revision B";
inline constexpr tenlay::delegate_rule dtype{"pocket.dtype", "activations are 8-bit", datasheet};
inline constexpr tenlay::delegate_rule kernel{"pocket.kernel", "a kernel is at most 5x5", datasheet};
inline constexpr tenlay::delegate_rule stride{"pocket.stride", "a stride is at most 2", datasheet};
inline constexpr tenlay::delegate_rule batch{"pocket.batch", "images go through one at a time", datasheet};
inline constexpr tenlay::delegate_rule lanes{"pocket.lanes", "channels come in groups of 8; pad the rest", datasheet};

}  // namespace rule

inline constexpr tenlay::dtype_set activation_types{tenlay::dtype::i8, tenlay::dtype::u8};

inline constexpr tenlay::window_limit window_limits[] = {
    {&rule::kernel, &tenlay::window_measures::kernel_side, 5},
    {&rule::stride, &tenlay::window_measures::stride, 2},
    {&rule::batch, &tenlay::window_measures::batch, 1, tenlay::outcome::needs_rewriting},
};

/// Takes a `conv_spec` or a `pool_spec`.
template <class Spec>
constexpr tenlay::verdict check(const Spec& spec) noexcept {
  using tenlay::verdict;
  TENLAY_RETURN_UNLESS_ACCEPTED(tenlay::check_well_formed(spec));
  const tenlay::window_measures window = tenlay::measure_window(spec);
  return verdict::require(rule::dtype, activation_types.contains(spec.input.type)) &
         tenlay::check_limits(window_limits, window) &
         verdict::multiple_of(rule::lanes, window.channels, 8, tenlay::outcome::needs_rewriting);
}

}  // namespace pocket_npu
