#pragma once

#include "tenlay/engine/float_fold/entry.hpp"
#include "tenlay/ops/float_operator.hpp"

namespace tenlay {

/// Resizes images of logical sizes N,C,H,W, under `resize_rule::real` whatever the parameters say. Tensors are f32 or
/// bf16, each in any layout. It needs no storage or scratch.
class resize_f32
    : public detail::float_operator<resize_f32, resize_params, detail::float_fold_kernel, detail::float_fold_kernels> {
 public:
  /// An operator that refuses to run.
  TENLAY_KEYED constexpr resize_f32() noexcept = default;

  TENLAY_KEYED static constexpr status check(const resize_params& params) noexcept {
    return detail::check_resize(params);
  }

  TENLAY_KEYED result<dims> output_sizes(const dims& input_sizes) const noexcept {
    if (kernel_ == nullptr) return detail::not_created;
    return detail::resize_output_sizes(params_, input_sizes);
  }

  /// Never allocates. A call that fails writes nothing.
  TENLAY_KEYED status run(const any_const_view& input, const any_view& output,
                          const executor& threads = {}) const noexcept {
    TENLAY_TRY(check_run(input, output, false));
    if (!detail::has_no_elements(output.sizes()))
      run_float_resize(*kernel_, params_, input, output, {0, input.size(detail::row_axis)}, 0, threads);
    return {};
  }

  using weightless_unary::run;

  /// These two mean what they do in `conv2d_s8`.
  TENLAY_KEYED constexpr row_span input_rows(row_span outputs, index_t input_height) const noexcept {
    resize_params real = params_;
    real.rule = resize_rule::real;
    return detail::resized_rows(real, outputs, input_height);
  }

  TENLAY_KEYED status run_rows(const any_const_view& input, const any_view& output, band place, scratch /*memory*/ = {},
                               const executor& threads = {}) const noexcept {
    TENLAY_TRY(detail::check_float_band(*this, input, output, place));
    TENLAY_TRY(detail::check_separate(input, output).about("output"));
    if (!detail::has_no_elements(output.sizes()))
      run_float_resize(*kernel_, params_, input, output, place,
                       input_rows({place.first_row, 1}, place.input_height).first, threads);
    return {};
  }
};

}  // namespace tenlay

#ifndef TENLAY_SEPARATE_KERNELS
#include "tenlay/engine/float_fold/images.hpp"
#endif
