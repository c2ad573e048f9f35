#pragma once

#include <cstddef>
#include <initializer_list>

#include "tenlay/core/spec/concatenate.hpp"
#include "tenlay/layout/any_algebra.hpp"
#include "tenlay/ops/copy.hpp"

namespace tenlay {
namespace detail {
inline namespace TENLAY_ISA_KEY {

inline const char* input_name(std::size_t index) noexcept {
  const char* const names[] = {"input 0", "input 1", "input 2", "input 3", "input 4", "input 5", "input 6", "input 7"};
  return index < 8 ? names[index] : "an input after the first 8";
}

/// Checks that the inputs, end to end along `axis`, have the output's sizes.
inline status check_joined(const any_const_view* inputs, std::size_t count, int axis, const any_view& output) noexcept {
  dims sizes = output.sizes();
  sizes[axis] = 0;
  for (std::size_t i = 0; i < count; ++i) {
    TENLAY_TRY(check_tensor(inputs[i], output.dtype(), output.rank()).about(input_name(i)));
    const result<dims> joined = concatenated_sizes(sizes, inputs[i].sizes(), axis);
    TENLAY_TRY(joined.status().about(input_name(i)));
    sizes = *joined;
  }
  return check_size(axis, output.size(axis), sizes[axis]).about("output");
}

}  // namespace TENLAY_ISA_KEY
}  // namespace detail

inline namespace TENLAY_ISA_KEY {

/// Copies the inputs end to end along a logical axis, for any dtype and layouts. An input that already is its slice of
/// the output stays there. Never allocates, and on failure writes nothing.
inline status concatenate(const any_const_view* inputs, std::size_t count, int axis, const any_view& output,
                          const executor& threads = {}) noexcept {
  if (inputs == nullptr && count != 0) return status(errc::null_pointer, "the pointer is null").about("inputs");
  TENLAY_TRY(output.check().about("output"));
  const result<int> along = detail::resolve_axis(axis, output.rank());
  TENLAY_TRY(along.status().about("output"));
  TENLAY_TRY(detail::check_joined(inputs, count, *along, output));

  for (const bool writing : {false, true}) {
    index_t start = 0;
    for (std::size_t i = 0; i < count; start += inputs[i++].size(*along)) {
      const any_view part = *slice(output, *along, start, start + inputs[i].size(*along));
      TENLAY_TRY(writing ? copy(inputs[i], part, threads)
                         : detail::check_part(inputs[i], part, output).about("output"));
    }
  }
  return {};
}

inline status concatenate(std::initializer_list<any_const_view> inputs, int axis, const any_view& output,
                          const executor& threads = {}) noexcept {
  return concatenate(inputs.begin(), inputs.size(), axis, output, threads);
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay
