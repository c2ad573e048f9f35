#pragma once

#include "tenlay/engine/checks.hpp"
#include "tenlay/engine/values.hpp"
#include "tenlay/ops/weightless.hpp"

namespace tenlay::detail {

/// A weightless operator on floats, whose kernel does not depend on its parameters.
template <class Operator, class Params, class Kernel, kernel_list<Kernel> (*Kernels)() noexcept>
class float_operator : public kernel_operator<Operator, Params, Kernel> {
 protected:
  friend class kernel_operator<Operator, Params, Kernel>;

  TENLAY_KEYED static TENLAY_TARGET_CONSTEXPR const Kernel& kernel_for(const Params& /*params*/) noexcept {
    return choose(Kernels(), float_kind::any);
  }

  /// @param in_place Whether the output may be the same view as the input.
  TENLAY_KEYED status check_run(const any_const_view& input, const any_view& output, bool in_place) const noexcept {
    TENLAY_TRY(check_floats(input).about("input"));
    TENLAY_TRY(check_float_output(output, static_cast<const Operator&>(*this).output_sizes(input.sizes())));
    return in_place ? check_operand(input, output) : check_separate(input, output).about("output");
  }
};

}  // namespace tenlay::detail
