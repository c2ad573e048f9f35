#pragma once

#include "tenlay/core/float_params.hpp"
#include "tenlay/engine/float_fold/entry.hpp"
#include "tenlay/ops/float_operator.hpp"

namespace tenlay {

/// Along one axis. Use it as `softmax_f32` or `log_softmax_f32`. Tensors are f32 or bf16, each in any layout. It needs
/// no storage or scratch.
///
/// As in PyTorch, a line gives only NaNs if it has one, or plus infinity, or nothing but minus infinity.
template <bool IsLogarithmic>
class basic_softmax_f32 : public detail::float_operator<basic_softmax_f32<IsLogarithmic>, softmax_f32_params,
                                                        detail::float_fold_kernel, detail::float_fold_kernels> {
 public:
  /// An operator that refuses to run.
  TENLAY_KEYED constexpr basic_softmax_f32() noexcept = default;

  TENLAY_KEYED static constexpr status check(const softmax_f32_params& params) noexcept {
    return detail::check_scale(static_cast<double>(params.beta)).about("beta");
  }

  TENLAY_KEYED result<dims> output_sizes(const dims& input_sizes) const noexcept {
    return this->same_sizes(input_sizes);
  }

  /// The output may be the same view as the input. Never allocates. A call that fails writes nothing.
  TENLAY_KEYED status run(const any_const_view& input, const any_view& output,
                          const executor& threads = {}) const noexcept {
    TENLAY_TRY(this->check_run(input, output, true));
    const result<int> axis = detail::line_axis(this->params_.axis, input.sizes());
    if (axis.ok() && !detail::has_no_elements(input.sizes()))
      run_float_softmax(*this->kernel_, IsLogarithmic, this->params_.beta, *axis, input, output, threads);
    return axis.status();
  }

  using detail::weightless_unary<basic_softmax_f32, softmax_f32_params>::run;
};

using softmax_f32 = basic_softmax_f32<false>;
using log_softmax_f32 = basic_softmax_f32<true>;

}  // namespace tenlay

#ifndef TENLAY_SEPARATE_KERNELS
#include "tenlay/engine/float_fold/lines.hpp"
#endif
