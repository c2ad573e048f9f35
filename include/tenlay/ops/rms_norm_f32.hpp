#pragma once

#include "tenlay/core/spec/layer_norm.hpp"
#include "tenlay/engine/float_fold/entry.hpp"
#include "tenlay/ops/float_operator.hpp"
#include "tenlay/ops/no_tensor.hpp"

namespace tenlay {

/// x / sqrt(mean of x^2 + epsilon) * gain along one axis. Tensors are f32 or bf16, each in any layout. It needs no
/// storage or scratch.
class rms_norm_f32 : public detail::float_operator<rms_norm_f32, rms_norm_f32_params, detail::float_fold_kernel,
                                                   detail::float_fold_kernels> {
 public:
  /// An operator that refuses to run.
  TENLAY_KEYED constexpr rms_norm_f32() noexcept = default;

  TENLAY_KEYED static constexpr status check(const rms_norm_f32_params& params) noexcept {
    return detail::check_layer_norm({1, 1, 0, static_cast<double>(params.epsilon)});
  }

  TENLAY_KEYED result<dims> output_sizes(const dims& input_sizes) const noexcept { return same_sizes(input_sizes); }

  /// The output may be the same view as the input. Never allocates. A call that fails writes nothing.
  /// @param gains A contiguous vector of f32, as long as the axis, or `no_tensor`.
  TENLAY_KEYED status run(const any_const_view& input, const any_const_view& gains, const any_view& output,
                          const executor& threads = {}) const noexcept {
    TENLAY_TRY(check_run(input, output, true));
    const result<int> axis = detail::check_norm(params_.axis, gains, no_tensor, output);
    TENLAY_TRY(axis.status());
    if (!detail::has_no_elements(input.sizes()))
      run_float_norm(*kernel_, {false, params_.epsilon, static_cast<const float*>(gains.data()), nullptr}, *axis, input,
                     output, threads);
    return {};
  }

  /// The same with no gains.
  TENLAY_KEYED status run(const any_const_view& input, const any_view& output,
                          const executor& threads = {}) const noexcept {
    return run(input, no_tensor, output, threads);
  }

  using weightless_unary::run;
};

}  // namespace tenlay

#ifndef TENLAY_SEPARATE_KERNELS
#include "tenlay/engine/float_fold/lines.hpp"
#endif
