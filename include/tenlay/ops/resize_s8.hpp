#pragma once

#include "tenlay/engine/resize/entry.hpp"
#include "tenlay/ops/weightless.hpp"

namespace tenlay {

/// Resizes int8 images of logical sizes N,C,H,W, in any layout. It needs no storage or scratch.
class resize_s8 : public detail::kernel_operator<resize_s8, resize_params, detail::resize_kernel> {
 public:
  /// An operator that refuses to run.
  TENLAY_KEYED constexpr resize_s8() noexcept = default;

  TENLAY_KEYED static constexpr status check(const resize_params& params) noexcept {
    TENLAY_TRY(detail::check_resize(params));
    return params.rule == resize_rule::real ? status(errc::invalid_argument, "is for floats").about("rule") : status();
  }

  TENLAY_KEYED result<dims> output_sizes(const dims& input_sizes) const noexcept {
    if (kernel_ == nullptr) return detail::not_created;
    return detail::resize_output_sizes(params_, input_sizes);
  }

  /// Never allocates. A call that fails writes nothing.
  TENLAY_KEYED status run(const any_const_view& input, const any_view& output,
                          const executor& threads = {}) const noexcept {
    TENLAY_TRY(detail::check_int8_tensor(input).about("input"));
    TENLAY_TRY(detail::check_output(output, output_sizes(input.sizes())));
    TENLAY_TRY(detail::check_separate(input, output).about("output"));
    if (!detail::has_no_elements(output.sizes()))
      detail::run_resize(*kernel_, params_, input, output, {0, input.size(detail::row_axis)}, 0, threads);
    return {};
  }
  using weightless_unary::run;

  /// These two mean what they do in `conv2d_s8`.
  TENLAY_KEYED constexpr row_span input_rows(row_span outputs, index_t input_height) const noexcept {
    return detail::resized_rows(params_, outputs, input_height);
  }
  TENLAY_KEYED status run_rows(const any_const_view& input, const any_view& output, band place, scratch /*memory*/ = {},
                               const executor& threads = {}) const noexcept {
    TENLAY_TRY(detail::check_band(*this, input, output, place));
    TENLAY_TRY(detail::check_separate(input, output).about("output"));
    if (!detail::has_no_elements(output.sizes()))
      detail::run_resize(*kernel_, params_, input, output, place,
                         input_rows({place.first_row, 1}, place.input_height).first, threads);
    return {};
  }

 private:
  friend kernel_operator;

  TENLAY_KEYED static TENLAY_TARGET_CONSTEXPR const detail::resize_kernel& kernel_for(
      const resize_params& /*params*/) noexcept {
    return detail::choose(detail::resize_kernels(), detail::resize_kind::blend);
  }
};

}  // namespace tenlay

#ifndef TENLAY_SEPARATE_KERNELS
#include "tenlay/engine/resize/run.hpp"
#endif
