#pragma once

#include "tenlay/layout/any_algebra.hpp"
#include "tenlay/ops/copy.hpp"
#include "tenlay/ops/detail/filler.hpp"

namespace tenlay {
inline namespace TENLAY_ISA_KEY {

/// The sizes of the output of `pad`. @param before,after How many elements each logical axis gains at that end.
constexpr result<dims> padded_sizes(dims sizes, const dims& before, const dims& after) noexcept {
  TENLAY_TRY(detail::check_sizes(sizes).about("input"));
  TENLAY_TRY(before.check().about("before"));
  TENLAY_TRY(after.check().about("after"));
  TENLAY_TRY(detail::check_rank(before.size(), sizes.size()).about("before"));
  TENLAY_TRY(detail::check_rank(after.size(), sizes.size()).about("after"));
  for (int axis = 0; axis < sizes.size(); ++axis) {
    const std::int64_t least = detail::smaller(before[axis], after[axis]);
    if (least < 0)
      return status(errc::invalid_argument, "cannot be negative").about("padding").at_axis(axis).got(least);
    const detail::checked size = detail::checked(sizes[axis]) + before[axis] + after[axis];
    if (size.overflowed()) return status(errc::overflow, "the padded size overflows").about("padding").at_axis(axis);
    sizes[axis] = size.value();
  }
  TENLAY_TRY(detail::check_sizes(sizes).about("output"));
  return sizes;
}

/// Copies `input` into `output` with a border of one value, for any dtype and layouts. An input that already is the
/// output's middle stays there. Never allocates, and on failure writes nothing.
/// @param value A view of rank 0, such as one of the zero point. With none, the border is zeros.
inline status pad(const any_const_view& input, const dims& before, const dims& after, const any_view& output,
                  const any_const_view& value = no_tensor, const executor& threads = {}) noexcept {
  TENLAY_TRY(input.check().about("input"));
  TENLAY_TRY(detail::check_tensor(output, input.dtype(), input.rank()).about("output"));
  const result<dims> sizes = padded_sizes(input.sizes(), before, after);
  TENLAY_TRY(sizes.status());
  TENLAY_TRY(detail::check_shape(output.sizes(), *sizes).about("output"));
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
    TENLAY_TRY(filler.fill(*slice(rest, axis, 0, start(axis)), threads));
    TENLAY_TRY(filler.fill(*slice(rest, axis, end(axis), PTRDIFF_MAX), threads));
    rest = *slice(rest, axis, start(axis), end(axis));
  }
  return {};
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay
