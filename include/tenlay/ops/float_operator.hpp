#pragma once

#include <string_view>

#include "tenlay/engine/checks.hpp"
#include "tenlay/engine/values.hpp"
#include "tenlay/ops/weightless.hpp"

namespace tenlay::detail {

/// The life cycle of a weightless operator on floats. `Operator` has a static `check` of its parameters.
template <class Operator, class Params, class Kernel, kernel_list<Kernel> (*Kernels)() noexcept>
class float_operator : public weightless_unary<Operator, Params> {
 public:
  /// Axes are checked by `run`.
  TENLAY_KEYED static TENLAY_TARGET_CONSTEXPR result<Operator> create(const Params& params = {},
                                                                      storage /*memory*/ = {}) noexcept {
    TENLAY_TRY(Operator::check(params));
    Operator made;
    made.params_ = params;
    made.kernel_ = &choose(Kernels(), float_kind::any);
    return made;
  }

  TENLAY_KEYED std::string_view kernel_name() const noexcept { return kernel_ != nullptr ? kernel_->name : ""; }

 protected:
  /// For an operator whose output has its input's sizes.
  TENLAY_KEYED result<dims> same_sizes(const dims& input_sizes) const noexcept {
    if (kernel_ == nullptr) return not_created;
    TENLAY_TRY(check_sizes(input_sizes).about("input"));
    return input_sizes;
  }

  /// @param in_place Whether the output may be the same view as the input.
  TENLAY_KEYED status check_run(const any_const_view& input, const any_view& output, bool in_place) const noexcept {
    TENLAY_TRY(check_floats(input).about("input"));
    TENLAY_TRY(check_float_output(output, static_cast<const Operator&>(*this).output_sizes(input.sizes())));
    return in_place ? check_operand(input, output) : check_separate(input, output).about("output");
  }

  Params params_{};
  const Kernel* kernel_ = nullptr;
};

}  // namespace tenlay::detail
