#pragma once

#include "tenlay/core/spec/rearrange.hpp"
#include "tenlay/engine/checks.hpp"
#include "tenlay/layout/any_algebra.hpp"
#include "tenlay/ops/copy.hpp"

namespace tenlay {
inline namespace TENLAY_ISA_KEY {

/// The sizes of the output of `rearrange`, or why it would refuse.
constexpr result<dims> rearranged_sizes(const dims& input, const rearrangement& how) noexcept {
  TENLAY_TRY(detail::check_sizes(input).about("input"));
  TENLAY_TRY(detail::check_parts(how.parts, input).about("the parts of the input"));
  TENLAY_TRY(check_dim_order(how.axes, how.parts.size()).about("axes"));
  const result<dims> repeated = detail::broadcast_sizes(detail::gathered(how.parts, how.axes), how.repeated);
  TENLAY_TRY(repeated.status().about("repeated"));
  TENLAY_TRY(detail::check_shape(how.repeated, *repeated).about("repeated"));
  TENLAY_TRY(detail::check_sizes(how.sizes).about("output"));
  TENLAY_TRY(detail::check_parts(how.repeated, how.sizes).about("the parts of the output"));
  return how.sizes;
}

/// One `copy`, for any dtype and layouts. Never allocates, and on failure writes nothing.
inline status rearrange(const any_const_view& input, const rearrangement& how, const any_view& output,
                        const executor& threads = {}) noexcept {
  TENLAY_TRY(input.check().about("input"));
  TENLAY_TRY(detail::check_output(output, rearranged_sizes(input.sizes(), how), input.dtype()));
  return copy(*broadcast(*permute(*reshape(input, how.parts), how.axes), how.repeated), *reshape(output, how.repeated),
              threads);
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay
