#pragma once

#include "tenlay/core/spec/pad.hpp"
#include "tenlay/layout/any_algebra.hpp"
#include "tenlay/ops/copy.hpp"
#include "tenlay/ops/detail/filler.hpp"
#include "tenlay/ops/no_tensor.hpp"

namespace tenlay {
inline namespace TENLAY_ISA_KEY {

/// The sizes of the output of `pad`. @param before,after How many elements each logical axis gains at that end.
constexpr result<dims> padded_sizes(const dims& sizes, const dims& before, const dims& after) noexcept {
  return detail::pad_output_sizes(sizes, before, after);
}

}  // namespace TENLAY_ISA_KEY

namespace detail {
inline namespace TENLAY_ISA_KEY {

/// Apart, so that a small core's stack does not hold these values while it copies.
TENLAY_ONE_COPY inline status check_pad_views(const any_const_view& input, const dims& before, const dims& after,
                                              const any_view& output) noexcept {
  TENLAY_TRY(input.check().about("input"));
  return check_output(output, padded_sizes(input.sizes(), before, after), input.dtype());
}

}  // namespace TENLAY_ISA_KEY
}  // namespace detail

inline namespace TENLAY_ISA_KEY {

/// Copies `input` into `output` with a border of one value, for any dtype and layouts. An input that already is the
/// output's middle stays there. Never allocates, and on failure writes nothing.
/// @param value A view of rank 0, such as one of the zero point. With none, the border is zeros.
inline status pad(const any_const_view& input, const dims& before, const dims& after, const any_view& output,
                  const any_const_view& value = no_tensor, const executor& threads = {}) noexcept {
  TENLAY_TRY(detail::check_pad_views(input, before, after, output));
  detail::filler filler;
  TENLAY_TRY(filler.take(value, input.dtype()).about("value"));

  const auto start = [&](int axis) { return static_cast<index_t>(before[axis]); };
  const auto end = [&](int axis) { return start(axis) + input.size(axis); };
  any_view middle = output;
  for (int axis = 0; axis < input.rank(); ++axis) middle = *slice(middle, axis, start(axis), end(axis));
  TENLAY_TRY(detail::check_part(input, middle, output).about("output"));

  TENLAY_TRY(copy(input, middle, threads));
  any_view rest = output;
  for (int axis = 0; axis < input.rank(); ++axis) {
    filler.fill(*slice(rest, axis, 0, start(axis)), threads);
    filler.fill(*slice(rest, axis, end(axis), PTRDIFF_MAX), threads);
    rest = *slice(rest, axis, start(axis), end(axis));
  }
  return {};
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay
