#pragma once

#include "tenlay/core/memory.hpp"
#include "tenlay/core/params.hpp"
#include "tenlay/cpu/executor.hpp"
#include "tenlay/ops/detail/pool.hpp"

namespace tenlay {

/// The mean of the int8 values in each window, rounded half away from zero, as CMSIS-NN does it.
///
/// Input and output are logical N,C,H,W in any layout, and share a scale and a zero point. It needs no storage and no
/// scratch; the members that take them exist so that code can treat all operators alike.
class avg_pool2d_s8 {
 public:
  /// @return `errc::invalid_argument` if padding is as large as the kernel, which would leave a window empty.
  TENLAY_KEYED static constexpr result<avg_pool2d_s8> create(const pool2d_params& params,
                                                             storage /*memory*/ = {}) noexcept {
    avg_pool2d_s8 pool;
    pool.sliding_ = detail::make_window(params.kernel, params.stride, {1, 1}, params.padding);
    pool.clamp_ = params.clamp;
    TENLAY_TRY(detail::check_pool(pool.sliding_, params.clamp));
    return pool;
  }

  TENLAY_KEYED static constexpr result<std::size_t> storage_bytes(const pool2d_params& params) noexcept {
    TENLAY_TRY(create(params).status());
    return std::size_t{0};
  }

  TENLAY_KEYED constexpr result<dims> output_sizes(const dims& input_sizes) const noexcept {
    if (sliding_.height.kernel == 0) return detail::not_created;
    return detail::pool_output_sizes(sliding_, input_sizes);
  }

  // NOLINTNEXTLINE(readability-convert-member-functions-to-static): a member in every operator.
  TENLAY_KEYED std::size_t scratch_bytes(const any_const_view& /*input*/, const any_view& /*output*/,
                                         const executor& /*threads*/ = {}) const noexcept {
    return 0;
  }

  /// Never allocates. A call that fails writes nothing.
  TENLAY_KEYED status run(const any_const_view& input, const any_view& output,
                          const executor& threads = {}) const noexcept {
    TENLAY_TRY(detail::check_tensor(input, dtype::i8, 4).about("input"));
    TENLAY_TRY(detail::check_tensor(output, dtype::i8, 4).about("output"));
    const result<dims> sizes = output_sizes(input.sizes());
    TENLAY_TRY(sizes.status());
    TENLAY_TRY(detail::check_shape(output.sizes(), *sizes).about("output"));
    TENLAY_TRY(detail::check_separate(input, output).about("output"));
    detail::run_avg_pool(sliding_, clamp_, input, output, threads);
    return {};
  }

  TENLAY_KEYED status run(const any_const_view& input, const any_view& output, scratch /*memory*/,
                          const executor& threads = {}) const noexcept {
    return run(input, output, threads);
  }

  /// An operator that refuses to run.
  TENLAY_KEYED constexpr avg_pool2d_s8() noexcept = default;

 private:
  detail::window sliding_{};
  int8_range clamp_{};
};

}  // namespace tenlay
