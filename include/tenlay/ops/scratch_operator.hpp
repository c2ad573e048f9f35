#pragma once

#include "tenlay/core/memory.hpp"
#include "tenlay/cpu/executor.hpp"
#include "tenlay/layout/any_view.hpp"

namespace tenlay::detail {

/// The two forms of `run`, for an operator with a single input. `Operator` has a `run_in` for either kind of memory.
template <class Operator>
struct scratch_operator {
  /// Never allocates.
  TENLAY_KEYED status run(const any_const_view& input, const any_view& output, scratch memory,
                          const executor& threads = {}) const noexcept {
    return static_cast<const Operator&>(*this).run_in(input, output, memory, threads);
  }

  /// The same, with scratch that it allocates for the call.
  TENLAY_KEYED status run(const any_const_view& input, const any_view& output,
                          const executor& threads = {}) const noexcept {
    return static_cast<const Operator&>(*this).run_in(input, output, buffer::heap{}, threads);
  }
};

}  // namespace tenlay::detail
