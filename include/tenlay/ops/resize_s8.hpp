#pragma once

#include <string_view>

#include "tenlay/engine/resize/entry.hpp"
#include "tenlay/ops/weightless.hpp"

namespace tenlay {

/// Resizes int8 images of logical sizes N,C,H,W, in any layout. It needs no storage or scratch.
class resize_s8 : public detail::weightless_unary<resize_s8, resize_params> {
 public:
  TENLAY_KEYED static TENLAY_TARGET_CONSTEXPR result<resize_s8> create(const resize_params& params,
                                                                       storage /*memory*/ = {}) noexcept {
    TENLAY_TRY(detail::check_resize(params));
    if (params.rule == resize_rule::real) return status(errc::invalid_argument, "is for floats").about("rule");
    resize_s8 made;
    made.params_ = params;
    made.kernel_ = &detail::choose(detail::resize_kernels(), detail::resize_kind::blend);
    return made;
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

  TENLAY_KEYED std::string_view kernel_name() const noexcept { return kernel_ != nullptr ? kernel_->name : ""; }

  /// An operator that refuses to run.
  TENLAY_KEYED constexpr resize_s8() noexcept = default;

 private:
  resize_params params_{};
  const detail::resize_kernel* kernel_ = nullptr;
};

}  // namespace tenlay

#ifndef TENLAY_SEPARATE_KERNELS
#include "tenlay/engine/resize/run.hpp"
#endif
