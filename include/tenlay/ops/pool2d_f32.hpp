#pragma once

#include "tenlay/core/float_params.hpp"
#include "tenlay/engine/float_fold/entry.hpp"
#include "tenlay/ops/float_operator.hpp"

namespace tenlay {

/// A pool over logical N,C,H,W. Use it as `avg_pool2d_f32` or `max_pool2d_f32`. Tensors are f32 or bf16, each in any
/// layout. It needs no storage or scratch.
template <pool_kind Kind>
class basic_pool2d_f32 : public detail::float_operator<basic_pool2d_f32<Kind>, pool2d_f32_params,
                                                       detail::float_fold_kernel, detail::float_fold_kernels> {
 public:
  /// An operator that refuses to run.
  TENLAY_KEYED constexpr basic_pool2d_f32() noexcept = default;

  TENLAY_KEYED static constexpr status check(const pool2d_f32_params& params) noexcept {
    TENLAY_TRY(detail::check_pool(detail::geometry_of(params)));
    return detail::check_clamp(params.clamp);
  }

  TENLAY_KEYED result<dims> output_sizes(const dims& input_sizes) const noexcept {
    if (this->kernel_ == nullptr) return detail::not_created;
    return detail::pool_output_sizes(geometry(), input_sizes);
  }

  /// Never allocates. A call that fails writes nothing.
  TENLAY_KEYED status run(const any_const_view& input, const any_view& output,
                          const executor& threads = {}) const noexcept {
    TENLAY_TRY(this->check_run(input, output, false));
    run_float_pool(*this->kernel_, Kind, geometry(), this->params_.clamp, input, output, threads);
    return {};
  }

  using detail::weightless_unary<basic_pool2d_f32, pool2d_f32_params>::run;

  /// These two mean what they do in `conv2d_s8`.
  TENLAY_KEYED row_span input_rows(row_span outputs, index_t input_height) const noexcept {
    return detail::row_window_of(detail::window_of(geometry()).height).input_rows(outputs, input_height);
  }

  TENLAY_KEYED status run_rows(const any_const_view& input, const any_view& output, band place, scratch /*memory*/ = {},
                               const executor& threads = {}) const noexcept {
    TENLAY_TRY(detail::check_float_band(*this, input, output, place));
    TENLAY_TRY(detail::check_separate(input, output).about("output"));
    const pool2d_params own =
        detail::for_band(geometry(), {place.first_row, output.size(detail::row_axis)}, place.input_height);
    run_float_pool(*this->kernel_, Kind, own, this->params_.clamp, input, output, threads);
    return {};
  }

 private:
  TENLAY_KEYED pool2d_params geometry() const noexcept { return detail::geometry_of(this->params_); }
};

using avg_pool2d_f32 = basic_pool2d_f32<pool_kind::average>;
/// A NaN in a window gives one.
using max_pool2d_f32 = basic_pool2d_f32<pool_kind::maximum>;

}  // namespace tenlay

#ifndef TENLAY_SEPARATE_KERNELS
#include "tenlay/engine/float_fold/images.hpp"
#endif
