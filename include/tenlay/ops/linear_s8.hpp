#pragma once

#include <string_view>

#include "tenlay/ops/conv2d_s8.hpp"

namespace tenlay {

/// output = requantize((input - zero point) * transpose(weights) + bias), exact on every kernel.
///
/// `weights` has sizes out,in; `input` has rows,in and `output` rows,out, each in any layout. It is a 1x1 convolution
/// along the rows, and every member means what it does in `conv2d_s8`.
class linear_s8 {
 public:
  TENLAY_KEYED static TENLAY_TARGET_CONSTEXPR result<std::size_t> storage_bytes(const dims& weight_sizes) noexcept {
    TENLAY_TRY(detail::check_sizes(weight_sizes, 2).about("weights"));
    return conv2d_s8::storage_bytes({weight_sizes[0], weight_sizes[1], 1, 1}, {});
  }

  TENLAY_KEYED static result<linear_s8> create(const any_const_view& weights, const any_const_view& bias,
                                               const requantization& scaling, const linear_params& params,
                                               storage memory) noexcept {
    return create_with(weights, params, [&](const auto& filters, const auto& as_conv) {
      return conv2d_s8::create(filters, bias, scaling, as_conv, memory);
    });
  }

  TENLAY_KEYED static result<linear_s8> create(const any_const_view& weights, const any_const_view& bias,
                                               const requantization& scaling, const linear_params& params) noexcept {
    return create_with(weights, params, [&](const auto& filters, const auto& as_conv) {
      return conv2d_s8::create(filters, bias, scaling, as_conv);
    });
  }

  TENLAY_KEYED static result<linear_s8> create_in_place(kept_view weights, kept_view bias,
                                                        const requantization& scaling,
                                                        const linear_params& params) noexcept {
    return create_with(weights, params, [&](const auto& filters, const auto& as_conv) {
      return conv2d_s8::create_in_place(filters, bias, scaling, as_conv);
    });
  }

  TENLAY_KEYED result<dims> output_sizes(const dims& input_sizes) const noexcept {
    TENLAY_TRY(detail::check_sizes(input_sizes, 2).about("input"));
    const result<dims> image = conv_.output_sizes(image_sizes(input_sizes[0], input_sizes[1]));
    TENLAY_TRY(image.status());
    return dims{input_sizes[0], (*image)[1]};
  }

  TENLAY_KEYED std::size_t scratch_bytes(const any_const_view& input, const any_view& output,
                                         const executor& threads = {}) const noexcept {
    return check(input, output).ok() ? conv_.scratch_bytes(as_image(input), as_image(output), threads) : 0;
  }

  TENLAY_KEYED static TENLAY_TARGET_CONSTEXPR result<std::size_t> scratch_bound(const dims& weight_sizes, index_t rows,
                                                                                int concurrency = 1) noexcept {
    TENLAY_TRY(detail::check_sizes(weight_sizes, 2).about("weights"));
    return conv2d_s8::scratch_bound({weight_sizes[0], weight_sizes[1], 1, 1}, {}, image_sizes(rows, weight_sizes[1]),
                                    concurrency);
  }

  TENLAY_KEYED static TENLAY_TARGET_CONSTEXPR result<std::size_t> scratch_bound_in_place(const dims& weight_sizes,
                                                                                         index_t rows,
                                                                                         int concurrency = 1) noexcept {
    TENLAY_TRY(detail::check_sizes(weight_sizes, 2).about("weights"));
    return conv2d_s8::scratch_bound_in_place({weight_sizes[0], weight_sizes[1], 1, 1}, {},
                                             image_sizes(rows, weight_sizes[1]), concurrency);
  }

  TENLAY_KEYED status run(const any_const_view& input, const any_view& output, scratch memory,
                          const executor& threads = {}) const noexcept {
    TENLAY_TRY(check(input, output));
    return conv_.run(as_image(input), as_image(output), memory, threads);
  }

  TENLAY_KEYED status run(const any_const_view& input, const any_view& output,
                          const executor& threads = {}) const noexcept {
    TENLAY_TRY(check(input, output));
    return conv_.run(as_image(input), as_image(output), threads);
  }

  TENLAY_KEYED std::string_view kernel_name() const noexcept { return conv_.kernel_name(); }

  TENLAY_KEYED linear_s8() noexcept = default;
  TENLAY_KEYED linear_s8(linear_s8&&) noexcept = default;
  TENLAY_KEYED linear_s8& operator=(linear_s8&&) noexcept = default;
  TENLAY_KEYED ~linear_s8() = default;

 private:
  template <class Create>
  TENLAY_KEYED static result<linear_s8> create_with(const any_const_view& weights, const linear_params& params,
                                                    Create create_conv) noexcept {
    TENLAY_TRY(detail::check_tensor(weights, dtype::i8, 2).about("weights"));
    const any_const_view filters(detail::unchecked, weights.data(), dtype::i8, {weights.size(0), weights.size(1), 1, 1},
                                 {weights.stride(0), weights.stride(1), 0, 0});
    conv2d_params as_conv;
    as_conv.input_zero_point = params.input_zero_point;
    as_conv.output_zero_point = params.output_zero_point;
    as_conv.clamp = params.clamp;
    result<conv2d_s8> conv = create_conv(filters, as_conv);
    TENLAY_TRY(conv.status());
    linear_s8 linear;
    linear.conv_ = static_cast<conv2d_s8&&>(*conv);
    return linear;
  }

  /// The rest is checked by the convolution, in which the features are axis 1 too.
  TENLAY_KEYED static status check(const any_const_view& input, const any_view& output) noexcept {
    TENLAY_TRY(detail::check_tensor(input, dtype::i8, 2).about("input"));
    TENLAY_TRY(detail::check_tensor(output, dtype::i8, 2).about("output"));
    return detail::check_size(0, output.size(0), input.size(0)).about("output");
  }

  /// No rows is an empty batch, since an image must be as wide as the kernel.
  TENLAY_KEYED static constexpr dims image_sizes(std::int64_t rows, std::int64_t features) noexcept {
    return {rows == 0 ? 0 : 1, features, 1, rows == 0 ? 1 : rows};
  }

  template <class Void>
  TENLAY_KEYED static basic_any_view<Void> as_image(const basic_any_view<Void>& matrix) noexcept {
    return {detail::unchecked, matrix.data(), matrix.dtype(), image_sizes(matrix.size(0), matrix.size(1)),
            dims{0, matrix.stride(1), 0, matrix.stride(0)}};
  }

  conv2d_s8 conv_;
};

}  // namespace tenlay
