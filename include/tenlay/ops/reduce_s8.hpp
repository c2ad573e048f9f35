#pragma once

#include <string_view>

#include "tenlay/engine/reduce/entry.hpp"
#include "tenlay/ops/weightless.hpp"

namespace tenlay {

/// The mean, the sum, the largest or the smallest of int8 values over any axes, or the first position of one of the
/// last two, for any rank and layout. Results are those of TensorFlow Lite Micro. It needs no storage or scratch.
class reduce_s8 : public detail::weightless_unary<reduce_s8, reduce_params> {
 public:
  /// The axes are checked by `run`.
  TENLAY_KEYED static TENLAY_TARGET_CONSTEXPR result<reduce_s8> create(const reduce_params& params,
                                                                       storage /*memory*/ = {}) noexcept {
    TENLAY_TRY(detail::check_reduce(params));
    reduce_s8 made;
    made.params_ = params;
    made.kernel_ =
        &detail::choose(detail::reduce_kernels(), detail::gives_position(params.kind) ? detail::total_kind::position
                                                  : params.kind <= reduction::sum     ? detail::total_kind::sum
                                                                                      : detail::total_kind::largest);
    return made;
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
    const result<detail::carried_sums> carried = carried_for(input, output, place, totals);
    if (carried.ok() && !detail::has_no_elements(output.sizes()))
      detail::run_reduce(*kernel_, params_, input, output, *carried, threads);
    return carried.status();
  }

  TENLAY_KEYED std::string_view kernel_name() const noexcept { return kernel_ != nullptr ? kernel_->name : ""; }

  /// An operator that refuses to run.
  TENLAY_KEYED constexpr reduce_s8() noexcept = default;

 private:
  TENLAY_KEYED TENLAY_ONE_COPY result<detail::carried_sums> carried_for(const any_const_view& input,
                                                                        const any_view& output, band place,
                                                                        scratch totals) const noexcept {
    TENLAY_TRY(detail::check_int8_tensor(input).about("input"));
    if (!detail::sums_images(params_, input.rank()))
      return status(errc::unsupported, "only a mean or a sum over H and W takes bands of rows");
    TENLAY_TRY(detail::check_output(output, output_sizes(detail::with_height(input.sizes(), place.input_height))));
    const row_span rows{place.first_row, input.size(detail::row_axis)};
    TENLAY_TRY(detail::check_rows(rows, place.input_height));
    detail::buffer held;
    TENLAY_TRY(held.acquire(totals, 4 * static_cast<std::size_t>(output.element_count())));
    if (!detail::is_aligned(totals.data, dtype::i32))
      return status(errc::misaligned, "is not aligned for int32").about("totals");
    TENLAY_TRY(detail::check_separate(input, output).about("output"));
    TENLAY_TRY(detail::check_buffers(input, output, held, {}));
    return detail::carried_sums{static_cast<std::int32_t*>(totals.data), place.input_height * input.size(3),
                                rows.first == 0, rows.end() == place.input_height};
  }

  reduce_params params_{};
  const detail::reduce_kernel* kernel_ = nullptr;
};

}  // namespace tenlay

#ifndef TENLAY_SEPARATE_KERNELS
#include "tenlay/engine/reduce/run.hpp"
#endif
