#pragma once

#include <string_view>

#include "tenlay/engine/softmax/entry.hpp"
#include "tenlay/ops/factors.hpp"
#include "tenlay/ops/weightless.hpp"

namespace tenlay {

/// An int8 softmax along one axis, for any rank and layout. Each result follows its `softmax_rule`, and is the same on
/// every CPU. The output has a scale of 1/256 and a zero point of -128. It needs no storage or scratch; the members
/// that take them exist so that code can treat all operators alike.
class softmax_s8 : public detail::weightless<softmax_s8, softmax_params> {
 public:
  /// Builds the table of exponentials, in the object itself. The axis is checked by `run`.
  TENLAY_KEYED static constexpr result<softmax_s8> create(const softmax_params& params,
                                                          storage /*memory*/ = {}) noexcept {
    TENLAY_TRY(detail::check_softmax(params));
    softmax_s8 softmax;
    softmax.table_ = detail::make_softmax_table(params.input_scale, params.rule);
    softmax.axis_ = params.axis;
    return softmax;
  }

  TENLAY_KEYED constexpr result<dims> output_sizes(const dims& input_sizes) const noexcept {
    if (!created()) return detail::not_created;
    TENLAY_TRY(detail::check_sizes(input_sizes).about("input"));
    return input_sizes;
  }

  TENLAY_KEYED static std::size_t scratch_bytes(const any_const_view& /*input*/, const any_view& /*output*/,
                                                const executor& /*threads*/ = {}) noexcept {
    return 0;
  }

  /// The output may be the same view as the input. Never allocates. A call that fails writes nothing.
  TENLAY_KEYED status run(const any_const_view& input, const any_view& output,
                          const executor& threads = {}) const noexcept {
    if (!created()) return detail::not_created;
    TENLAY_TRY(detail::check_tensor(input, dtype::i8, input.rank()).about("input"));
    TENLAY_TRY(detail::check_tensor(output, dtype::i8, input.rank()).about("output"));
    TENLAY_TRY(detail::check_shape(output.sizes(), input.sizes()).about("output"));
    const result<int> axis = detail::softmax_axis(axis_, input.sizes());
    TENLAY_TRY(axis.status());
    TENLAY_TRY(detail::check_part(input, output, output).about("output"));
    if (!detail::has_no_elements(input.sizes())) detail::run_softmax(table_, *axis, input, output, threads);
    return {};
  }

  TENLAY_KEYED status run(const any_const_view& input, const any_view& output, scratch /*memory*/,
                          const executor& threads = {}) const noexcept {
    return run(input, output, threads);
  }

  TENLAY_KEYED constexpr std::string_view kernel_name() const noexcept { return created() ? "softmax_s8_scalar" : ""; }

  /// An operator that refuses to run.
  TENLAY_KEYED constexpr softmax_s8() noexcept = default;

 private:
  TENLAY_KEYED constexpr bool created() const noexcept { return table_.weights[0] != 0; }

  detail::softmax_table table_{};
  int axis_ = -1;
};

}  // namespace tenlay

#ifndef TENLAY_SEPARATE_KERNELS
#include "tenlay/engine/softmax/run.hpp"
#endif
