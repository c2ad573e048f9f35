#pragma once

#include <string_view>

#include "tenlay/engine/conv/forms.hpp"
#include "tenlay/ops/conv2d_s8.hpp"
#include "tenlay/ops/scratch_operator.hpp"

namespace tenlay {

/// An int8 convolution of N,C,L activations with O,I,K weights, each in any layout.
///
/// It is a `conv2d_s8` of one row, and every member means what it does there.
class conv1d_s8 : public detail::scratch_operator<conv1d_s8> {
 public:
  TENLAY_KEYED static TENLAY_TARGET_CONSTEXPR result<std::size_t> storage_bytes(const dims& weight_sizes,
                                                                                const conv1d_params& params) noexcept {
    TENLAY_TRY(detail::check_sizes(weight_sizes, 3).about("weights"));
    return renumbered(conv2d_s8::storage_bytes(detail::as_rank_four(weight_sizes, 1), detail::as_conv(params)));
  }

  TENLAY_KEYED static result<conv1d_s8> create(const any_const_view& weights, const any_const_view& bias,
                                               const requantization& scaling, const conv1d_params& params,
                                               storage memory) noexcept {
    TENLAY_TRY(check(weights).about("weights"));
    return wrap(conv2d_s8::create(detail::as_rank_four(weights), bias, scaling, detail::as_conv(params), memory));
  }

  TENLAY_KEYED static result<conv1d_s8> create(const any_const_view& weights, const any_const_view& bias,
                                               const requantization& scaling, const conv1d_params& params) noexcept {
    TENLAY_TRY(check(weights).about("weights"));
    return wrap(conv2d_s8::create(detail::as_rank_four(weights), bias, scaling, detail::as_conv(params)));
  }

  TENLAY_KEYED static result<conv1d_s8> create_in_place(kept_view weights, kept_view bias,
                                                        const requantization& scaling,
                                                        const conv1d_params& params) noexcept {
    TENLAY_TRY(check(weights).about("weights"));
    return wrap(conv2d_s8::create_in_place(detail::as_rank_four(weights), bias, scaling, detail::as_conv(params)));
  }

  TENLAY_KEYED packed_weights packed() const noexcept { return conv_.packed(); }

  TENLAY_KEYED static result<conv1d_s8> from_packed(packed_weights saved) noexcept {
    result<conv2d_s8> conv = conv2d_s8::from_packed(saved);
    if (conv.ok() && !detail::is_unit(conv->state_.packed.sliding.height))
      return detail::foreign_weights.about("packed weights");
    return wrap(static_cast<result<conv2d_s8>&&>(conv));
  }

  TENLAY_KEYED result<dims> output_sizes(const dims& input_sizes) const noexcept {
    TENLAY_TRY(detail::check_sizes(input_sizes, 3).about("input"));
    const result<dims> sizes = conv_.output_sizes(detail::as_rank_four(input_sizes, 1));
    TENLAY_TRY(detail::about_row(sizes.status()));
    return dims{(*sizes)[0], (*sizes)[1], (*sizes)[3]};
  }

  TENLAY_KEYED std::size_t scratch_bytes(const any_const_view& input, const any_view& output,
                                         const executor& threads = {}) const noexcept {
    return check(input, output).ok()
               ? conv_.scratch_bytes(detail::as_rank_four(input), detail::as_rank_four(output), threads)
               : 0;
  }

  TENLAY_KEYED static TENLAY_TARGET_CONSTEXPR result<std::size_t> scratch_bound(const dims& weight_sizes,
                                                                                const conv1d_params& params,
                                                                                const dims& input_sizes,
                                                                                int concurrency = 1) noexcept {
    TENLAY_TRY(check(weight_sizes, input_sizes));
    return renumbered(conv2d_s8::scratch_bound(detail::as_rank_four(weight_sizes, 1), detail::as_conv(params),
                                               detail::as_rank_four(input_sizes, 1), concurrency));
  }

  TENLAY_KEYED static TENLAY_TARGET_CONSTEXPR result<std::size_t> scratch_bound_in_place(const dims& weight_sizes,
                                                                                         const conv1d_params& params,
                                                                                         const dims& input_sizes,
                                                                                         int concurrency = 1) noexcept {
    TENLAY_TRY(check(weight_sizes, input_sizes));
    return renumbered(conv2d_s8::scratch_bound_in_place(detail::as_rank_four(weight_sizes, 1), detail::as_conv(params),
                                                        detail::as_rank_four(input_sizes, 1), concurrency));
  }

  TENLAY_KEYED std::string_view kernel_name() const noexcept { return conv_.kernel_name(); }

  TENLAY_KEYED conv1d_s8() noexcept = default;
  TENLAY_KEYED conv1d_s8(conv1d_s8&&) noexcept = default;
  TENLAY_KEYED conv1d_s8& operator=(conv1d_s8&&) noexcept = default;
  TENLAY_KEYED ~conv1d_s8() = default;

 private:
  friend struct detail::scratch_operator<conv1d_s8>;

  TENLAY_KEYED static status check(const any_const_view& tensor) noexcept {
    return detail::check_tensor(tensor, dtype::i8, 3);
  }
  TENLAY_KEYED static status check(const any_const_view& input, const any_view& output) noexcept {
    TENLAY_TRY(check(input).about("input"));
    return check(output).about("output");
  }
  TENLAY_KEYED static constexpr status check(const dims& weight_sizes, const dims& input_sizes) noexcept {
    TENLAY_TRY(detail::check_sizes(weight_sizes, 3).about("weights"));
    return detail::check_sizes(input_sizes, 3).about("input");
  }

  TENLAY_KEYED static constexpr result<std::size_t> renumbered(const result<std::size_t>& bytes) noexcept {
    TENLAY_TRY(detail::about_row(bytes.status()));
    return *bytes;
  }

  TENLAY_KEYED static result<conv1d_s8> wrap(result<conv2d_s8> conv) noexcept {
    TENLAY_TRY(detail::about_row(conv.status()));
    conv1d_s8 wrapped;
    wrapped.conv_ = static_cast<conv2d_s8&&>(*conv);
    return wrapped;
  }

  template <class Memory>
  TENLAY_KEYED status run_in(const any_const_view& input, const any_view& output, Memory memory,
                             const executor& threads) const noexcept {
    TENLAY_TRY(check(input, output));
    return detail::about_row(conv_.run_in(detail::as_rank_four(input), detail::as_rank_four(output), memory, threads));
  }

  conv2d_s8 conv_;
};

}  // namespace tenlay
