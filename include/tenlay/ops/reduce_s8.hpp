#pragma once

#include "tenlay/engine/reduce/entry.hpp"
#include "tenlay/ops/weightless.hpp"

namespace tenlay {

/// The mean, the sum, the largest or the smallest of int8 values over any axes, or the first position of one of the
/// last two, for any rank and layout. Results are those of TensorFlow Lite Micro. It needs no storage or scratch.
class reduce_s8 : public detail::kernel_operator<reduce_s8, reduce_params, detail::reduce_kernel> {
 public:
  /// An operator that refuses to run.
  TENLAY_KEYED constexpr reduce_s8() noexcept = default;

  TENLAY_KEYED static constexpr status check(const reduce_params& params) noexcept {
    return detail::check_reduce(params);
  }

  TENLAY_KEYED result<dims> output_sizes(const dims& input_sizes) const noexcept {
    if (kernel_ == nullptr) return detail::not_created;
    return detail::reduce_output_sizes(params_, input_sizes);
  }

  /// Never allocates. A call that fails writes nothing. @param output int8, or for positions int32 or int64.
  TENLAY_KEYED status run(const any_const_view& input, const any_view& output,
                          const executor& threads = {}) const noexcept {
    TENLAY_TRY(detail::check_int8_tensor(input).about("input"));
    const dtype position = output.dtype() == dtype::i64 ? dtype::i64 : dtype::i32;
    TENLAY_TRY(detail::check_output(output, output_sizes(input.sizes()),
                                    detail::gives_position(params_.kind) ? position : dtype::i8));
    TENLAY_TRY(detail::check_separate(input, output).about("output"));
    if (!detail::has_no_elements(output.sizes())) detail::run_reduce(*kernel_, params_, input, output, {}, threads);
    return {};
  }
  using weightless_unary::run;

  /// For a mean or a sum over H and W, from bands of the input in their order and in one layout. The output is written
  /// with the last. @param totals An int32 for each output, aligned, and kept from one band to the next.
  TENLAY_KEYED status run_rows(const any_const_view& input, const any_view& output, band place, scratch totals,
                               const executor& threads = {}) const noexcept {
    TENLAY_TRY(detail::check_int8_tensor(input).about("input"));
    TENLAY_TRY(detail::check_int8_tensor(output).about("output"));
    const result<detail::carried_sums> carried = detail::carried_for(*this, params_, input, output, place, totals);
    if (carried.ok() && !detail::has_no_elements(output.sizes()))
      detail::run_reduce(*kernel_, params_, input, output, *carried, threads);
    return carried.status();
  }

 private:
  friend kernel_operator;

  TENLAY_KEYED static TENLAY_TARGET_CONSTEXPR const detail::reduce_kernel& kernel_for(
      const reduce_params& params) noexcept {
    return detail::choose(detail::reduce_kernels(), detail::gives_position(params.kind) ? detail::total_kind::position
                                                    : params.kind <= reduction::sum     ? detail::total_kind::sum
                                                                                        : detail::total_kind::largest);
  }
};

}  // namespace tenlay

#ifndef TENLAY_SEPARATE_KERNELS
#include "tenlay/engine/reduce/run.hpp"
#endif
