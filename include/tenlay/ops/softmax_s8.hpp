#pragma once

#include <string_view>

#include "tenlay/engine/softmax/entry.hpp"
#include "tenlay/engine/softmax/tables.hpp"
#include "tenlay/ops/factors.hpp"
#include "tenlay/ops/weightless.hpp"

namespace tenlay {

/// An int8 softmax along one axis, for any rank and layout. Each result follows its `softmax_rule`, and is the same on
/// every CPU. The output has a zero point of -128, and by default a scale of 1/256. It needs no storage or scratch; the
/// members that take them exist so that code can treat all operators alike.
class softmax_s8 : public detail::weightless_unary<softmax_s8, softmax_params> {
 public:
  /// Builds the table of exponentials, in the object itself. The axis is checked by `run`.
  TENLAY_KEYED static constexpr result<softmax_s8> create(const softmax_params& params,
                                                          storage /*memory*/ = {}) noexcept {
    TENLAY_TRY(detail::check_softmax(params));
    softmax_s8 softmax;
    softmax.params_ = params;
    for (int d = 0; d < 256; ++d) softmax.weights_[d] = detail::softmax_weight(params.input_scale, params.rule, d);
    if (!__builtin_is_constant_evaluated()) softmax.kernel_ = &softmax.kernel();
    return softmax;
  }

  TENLAY_KEYED constexpr result<dims> output_sizes(const dims& input_sizes) const noexcept {
    if (!created()) return detail::not_created;
    TENLAY_TRY(detail::check_sizes(input_sizes).about("input"));
    return input_sizes;
  }

  /// The output may be the same view as the input. Never allocates. A call that fails writes nothing.
  TENLAY_KEYED status run(const any_const_view& input, const any_view& output,
                          const executor& threads = {}) const noexcept {
    return run_with(nullptr, input, output, threads);
  }
  using weightless_unary::run;

  TENLAY_KEYED std::string_view kernel_name() const noexcept { return created() ? kernel().name : ""; }

  /// An operator that refuses to run.
  TENLAY_KEYED constexpr softmax_s8() noexcept = default;

 private:
  friend class log_softmax_s8;

  TENLAY_KEYED constexpr bool created() const noexcept { return weights_[0] != 0; }

  /// One that was created while compiling could not ask the CPU.
  TENLAY_KEYED const detail::softmax_kernel& kernel() const noexcept {
    return kernel_ != nullptr ? *kernel_ : detail::choose_softmax<detail::softmax_kind::plain>();
  }

  TENLAY_KEYED status run_with(const std::uint32_t* distances, const any_const_view& input, const any_view& output,
                               const executor& threads) const noexcept {
    if (!created()) return detail::not_created;
    const result<int> axis = detail::check_lines(input, output, params_.axis);
    if (axis.ok() && !detail::has_no_elements(input.sizes()))
      detail::run_softmax(kernel(), {weights_, distances, params_.rule, params_.output_bits}, *axis, input, output,
                          threads);
    return axis.status();
  }

  std::uint32_t weights_[256] = {};
  softmax_params params_{};
  const detail::softmax_kernel* kernel_ = nullptr;
};

/// The input's zero point makes no difference.
struct log_softmax_params {
  double input_scale = 1;
  int axis = -1;  ///< A negative one counts from the end.
};

/// The logarithm of a softmax, as TensorFlow Lite Micro computes it. The output has a scale of 1/16 and a zero point of
/// 127. Every member means what it does in `softmax_s8`.
class log_softmax_s8 : public detail::weightless_unary<log_softmax_s8, log_softmax_params> {
 public:
  TENLAY_KEYED static TENLAY_TARGET_CONSTEXPR result<log_softmax_s8> create(const log_softmax_params& params,
                                                                            storage /*memory*/ = {}) noexcept {
    const result<softmax_s8> softmax = softmax_s8::create({params.input_scale, params.axis, softmax_rule::tflite});
    TENLAY_TRY(softmax.status());
    log_softmax_s8 made;
    made.softmax_ = *softmax;
    made.softmax_.kernel_ = &detail::choose_softmax<detail::softmax_kind::logarithm>();
    for (int d = 0; d < 256; ++d) {
      constexpr std::int64_t saturating = std::int64_t{1} << 30;
      const std::int64_t distance = detail::tflite_distance(params.input_scale, d);
      made.distances_[d] =
          static_cast<std::uint32_t>(distance < 0 ? saturating : detail::smaller(distance, saturating));
    }
    return made;
  }

  TENLAY_KEYED result<dims> output_sizes(const dims& input_sizes) const noexcept {
    return softmax_.output_sizes(input_sizes);
  }

  TENLAY_KEYED status run(const any_const_view& input, const any_view& output,
                          const executor& threads = {}) const noexcept {
    return softmax_.run_with(distances_, input, output, threads);
  }
  using weightless_unary::run;

  TENLAY_KEYED std::string_view kernel_name() const noexcept { return softmax_.kernel_name(); }

  TENLAY_KEYED constexpr log_softmax_s8() noexcept = default;

 private:
  softmax_s8 softmax_;
  std::uint32_t distances_[256] = {};
};

}  // namespace tenlay

#ifndef TENLAY_SEPARATE_KERNELS
#include "tenlay/engine/softmax/run.hpp"
#endif
