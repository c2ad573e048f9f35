#pragma once

#include "tenlay/engine/layer_norm/entry.hpp"
#include "tenlay/ops/no_tensor.hpp"
#include "tenlay/ops/weightless.hpp"

namespace tenlay {

/// (x - mean) / sqrt(variance + epsilon) * gain + offset along one axis of an int8 tensor, for any rank and layout. A
/// result is within 1 of the real one, and the same on every CPU. It needs no storage or scratch.
class layer_norm_s8 : public detail::kernel_operator<layer_norm_s8, layer_norm_params, detail::layer_norm_kernel> {
 public:
  /// An operator that refuses to run.
  TENLAY_KEYED constexpr layer_norm_s8() noexcept = default;

  TENLAY_KEYED static constexpr status check(const layer_norm_params& params) noexcept {
    return detail::check_layer_norm(params);
  }

  TENLAY_KEYED result<dims> output_sizes(const dims& input_sizes) const noexcept { return same_sizes(input_sizes); }

  /// The output may be the same view as the input. Never allocates. A call that fails writes nothing.
  /// @param gains,offsets Contiguous vectors of finite floats, as long as the axis, or `no_tensor`.
  TENLAY_KEYED status run(const any_const_view& input, const any_const_view& gains, const any_const_view& offsets,
                          const any_view& output, const executor& threads = {}) const noexcept {
    if (kernel_ == nullptr) return detail::not_created;
    TENLAY_TRY(detail::check_lines(input, output, params_.axis).status());
    const result<int> axis = detail::check_norm(params_.axis, gains, offsets, output);
    TENLAY_TRY(axis.status());
    const detail::line_affine affine{static_cast<const float*>(gains.data()),
                                     static_cast<const float*>(offsets.data())};
    if (!detail::has_no_elements(input.sizes()))
      detail::run_layer_norm(*kernel_, params_, affine, *axis, input, output, threads);
    return {};
  }

  /// The same with neither.
  TENLAY_KEYED status run(const any_const_view& input, const any_view& output,
                          const executor& threads = {}) const noexcept {
    return run(input, no_tensor, no_tensor, output, threads);
  }
  using weightless_unary::run;

 private:
  friend kernel_operator;

  TENLAY_KEYED static TENLAY_TARGET_CONSTEXPR const detail::layer_norm_kernel& kernel_for(
      const layer_norm_params& /*params*/) noexcept {
    return detail::choose(detail::layer_norm_kernels(), detail::layer_norm_kind::standard);
  }
};

}  // namespace tenlay

#ifndef TENLAY_SEPARATE_KERNELS
#include "tenlay/engine/layer_norm/run.hpp"
#endif
