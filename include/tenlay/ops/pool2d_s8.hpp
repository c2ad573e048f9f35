#pragma once

#include <string_view>

#include "tenlay/core/memory.hpp"
#include "tenlay/core/params.hpp"
#include "tenlay/cpu/executor.hpp"
#include "tenlay/engine/pool/entry.hpp"
#include "tenlay/ops/weightless.hpp"

namespace tenlay {

/// An int8 pool. Use it as `avg_pool2d_s8` or `max_pool2d_s8`.
///
/// Input and output are logical N,C,H,W in any layout, and share a scale and a zero point. It needs no storage and no
/// scratch; the members that take them exist so that code can treat all operators alike.
template <pool_kind Kind>
class basic_pool2d_s8 : public detail::weightless_unary<basic_pool2d_s8<Kind>, pool2d_params> {
 public:
  /// @return `errc::invalid_argument` if padding is as large as the kernel, which would leave a window empty.
  TENLAY_KEYED static constexpr result<basic_pool2d_s8> create(const pool2d_params& params,
                                                               storage /*memory*/ = {}) noexcept {
    TENLAY_TRY(detail::check_pool(params));
    basic_pool2d_s8 pool;
    pool.params_ = params;
    pool.created_ = true;
    if (!__builtin_is_constant_evaluated()) pool.kernel_ = &detail::choose_pool<Kind>();
    return pool;
  }

  TENLAY_KEYED constexpr result<dims> output_sizes(const dims& input_sizes) const noexcept {
    if (!created_) return detail::not_created;
    return detail::pool_output_sizes(params_, input_sizes);
  }

  /// Never allocates. A call that fails writes nothing.
  TENLAY_KEYED status run(const any_const_view& input, const any_view& output,
                          const executor& threads = {}) const noexcept {
    TENLAY_TRY(detail::check_tensor(input, dtype::i8, 4).about("input"));
    TENLAY_TRY(detail::check_output(output, output_sizes(input.sizes())));
    TENLAY_TRY(detail::check_separate(input, output).about("output"));
    detail::run_pool(kernel(), params_, input, output, threads);
    return {};
  }
  using detail::weightless_unary<basic_pool2d_s8, pool2d_params>::run;

  /// These two mean what they do in `conv2d_s8`.
  TENLAY_KEYED constexpr row_span input_rows(row_span outputs, index_t input_height) const noexcept {
    return detail::row_window_of(detail::window_of(params_).height).input_rows(outputs, input_height);
  }
  TENLAY_KEYED status run_rows(const any_const_view& input, const any_view& output, band place, scratch /*memory*/ = {},
                               const executor& threads = {}) const noexcept {
    TENLAY_TRY(detail::check_band(*this, input, output, place));
    TENLAY_TRY(detail::check_separate(input, output).about("output"));
    detail::run_pool(kernel(),
                     detail::for_band(params_, {place.first_row, output.size(detail::row_axis)}, place.input_height),
                     input, output, threads);
    return {};
  }

  TENLAY_KEYED std::string_view kernel_name() const noexcept { return created_ ? kernel().name : ""; }

  /// An operator that refuses to run.
  TENLAY_KEYED constexpr basic_pool2d_s8() noexcept = default;

 private:
  /// One that was created while compiling could not ask the CPU.
  TENLAY_KEYED const detail::pool_kernel& kernel() const noexcept {
    return kernel_ != nullptr ? *kernel_ : detail::choose_pool<Kind>();
  }

  pool2d_params params_;
  const detail::pool_kernel* kernel_ = nullptr;
  bool created_ = false;
};

/// The mean of the values in each window, rounded half away from zero, as CMSIS-NN does it, unless `ties_upward`.
using avg_pool2d_s8 = basic_pool2d_s8<pool_kind::average>;
/// The largest value in each window.
using max_pool2d_s8 = basic_pool2d_s8<pool_kind::maximum>;

inline namespace TENLAY_ISA_KEY {

/// The average pool whose window is the whole image. The output has sizes N,C,1,1 or N,C.
inline status global_avg_pool2d_s8(const any_const_view& input, const any_view& output,
                                   const executor& threads = {}) noexcept {
  TENLAY_TRY(detail::check_tensor(input, dtype::i8, 4).about("input"));
  pool2d_params whole;
  whole.kernel = {detail::larger<index_t>(input.size(2), 1), detail::larger<index_t>(input.size(3), 1)};
  const result<avg_pool2d_s8> pool = avg_pool2d_s8::create(whole);
  TENLAY_TRY(pool.status().about("input"));
  if (output.rank() != 2) return pool->run(input, output, threads);
  const any_view as_image(detail::unchecked, output.data(), output.dtype(), {output.size(0), output.size(1), 1, 1},
                          {output.stride(0), output.stride(1), 0, 0});
  return pool->run(input, as_image, threads);
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay

#ifndef TENLAY_SEPARATE_KERNELS
#include "tenlay/engine/pool/run.hpp"
#endif
