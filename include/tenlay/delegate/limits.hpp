// The parts from which a target's rules are written as data.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>

#include "tenlay/core/operator_spec.hpp"
#include "tenlay/delegate/detail/windows.hpp"
#include "tenlay/delegate/verdict.hpp"

namespace tenlay {

class dtype_set {
 public:
  TENLAY_KEYED constexpr dtype_set(std::initializer_list<dtype> types) noexcept {
    for (const dtype type : types) bits_ |= bit_of(type);
  }

  TENLAY_KEYED constexpr bool contains(dtype type) const noexcept { return (bits_ & bit_of(type)) != 0; }

 private:
  TENLAY_KEYED static constexpr std::uint32_t bit_of(dtype type) noexcept {
    return static_cast<unsigned>(type) < 32 ? std::uint32_t{1} << static_cast<unsigned>(type) : 0;
  }

  std::uint32_t bits_ = 0;
};

/// The numbers that targets bound in a convolution or a pool. Where there is one for each axis, it is the largest.
struct window_measures {
  std::int64_t batch;
  std::int64_t channels;    ///< Of the input.
  std::int64_t input_size;  ///< C, H or W.
  std::int64_t kernel_height;
  std::int64_t kernel_width;
  std::int64_t kernel_side;
  std::int64_t kernel_area;
  std::int64_t dilated_height;
  std::int64_t dilated_area;
  std::int64_t stride;
  std::int64_t dilation;
  std::int64_t padding;
};

/// One row of a target's table: this measure is at most that.
struct window_limit {
  const delegate_rule* rule;
  std::int64_t window_measures::*measure;
  std::int64_t at_most;
  outcome otherwise = outcome::rejected;
};

inline namespace TENLAY_ISA_KEY {

/// @pre `spec` is a `conv_spec` or a `pool_spec`, and `check_well_formed` accepts it.
template <class Spec>
constexpr window_measures measure_window(const Spec& spec) noexcept {
  using detail::larger;
  const detail::sliding_axis y = detail::rows_of(spec);
  const detail::sliding_axis x = detail::columns_of(spec);
  const dims& input = spec.input.sizes;
  return {input[0],
          input[1],
          larger(input[1], larger(y.input, x.input)),
          y.kernel,
          x.kernel,
          larger(y.kernel, x.kernel),
          detail::saturating_product(y.kernel, x.kernel),
          y.span(),
          detail::saturating_product(y.span(), x.span()),
          larger(y.stride, x.stride),
          larger(y.dilation, x.dilation),
          larger(larger(y.before, y.after), larger(x.before, x.after))};
}

/// The worst verdict of the rows; of equally bad ones, the first.
template <std::size_t Count>
constexpr verdict check_limits(const window_limit (&table)[Count], const window_measures& measures) noexcept {
  verdict worst;
  for (const window_limit& row : table) {
    worst = worst & verdict::at_most(*row.rule, measures.*row.measure, row.at_most, row.otherwise);
  }
  return worst;
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay
