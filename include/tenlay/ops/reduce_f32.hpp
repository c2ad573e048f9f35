#pragma once

#include "tenlay/engine/float_fold/entry.hpp"
#include "tenlay/ops/float_operator.hpp"

namespace tenlay {

/// As `reduce_s8`, with no use for the scales and the zero points. Tensors are f32 or bf16, each in any layout. It
/// needs no storage or scratch.
///
/// A NaN counts as both the largest and the smallest value, as in NumPy and PyTorch.
class reduce_f32
    : public detail::float_operator<reduce_f32, reduce_params, detail::float_fold_kernel, detail::float_fold_kernels> {
 public:
  /// An operator that refuses to run.
  TENLAY_KEYED constexpr reduce_f32() noexcept = default;

  TENLAY_KEYED static constexpr status check(const reduce_params& params) noexcept {
    return detail::check_reduce(params);
  }

  TENLAY_KEYED result<dims> output_sizes(const dims& input_sizes) const noexcept {
    if (kernel_ == nullptr) return detail::not_created;
    return detail::reduce_output_sizes(params_, input_sizes);
  }

  /// Never allocates. A call that fails writes nothing. @param output For positions, int32 or int64.
  TENLAY_KEYED status run(const any_const_view& input, const any_view& output,
                          const executor& threads = {}) const noexcept {
    TENLAY_TRY(detail::gives_position(params_.kind) ? check_positions(input, output) : check_run(input, output, false));
    if (!detail::has_no_elements(output.sizes())) run_float_reduce(*kernel_, params_, input, output, {}, threads);
    return {};
  }

  using weightless_unary::run;

  /// As in `reduce_s8`, with a float for each output in `totals`.
  TENLAY_KEYED status run_rows(const any_const_view& input, const any_view& output, band place, scratch totals,
                               const executor& threads = {}) const noexcept {
    TENLAY_TRY(detail::check_floats(input).about("input"));
    TENLAY_TRY(detail::check_floats(output).about("output"));
    const result<detail::carried_sums> carried = detail::carried_for(*this, params_, input, output, place, totals);
    if (carried.ok() && !detail::has_no_elements(output.sizes()))
      run_float_reduce(*kernel_, params_, input, output, *carried, threads);
    return carried.status();
  }

 private:
  TENLAY_KEYED status check_positions(const any_const_view& input, const any_view& output) const noexcept {
    TENLAY_TRY(detail::check_floats(input).about("input"));
    TENLAY_TRY(detail::check_output(output, output_sizes(input.sizes()),
                                    output.dtype() == dtype::i64 ? dtype::i64 : dtype::i32));
    return detail::check_separate(input, output).about("output");
  }
};

}  // namespace tenlay

#ifndef TENLAY_SEPARATE_KERNELS
#include "tenlay/engine/float_fold/reduce.hpp"
#endif
