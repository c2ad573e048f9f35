// The values of a .tflite file's constants, in the forms that layers take.
#pragma once

#include "tenlay/io/detail/tflite_file.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

class tflite_constants {
 public:
  tflite_constants(tflite_file& source, net::network& made) noexcept : file(source), model(made) {}

  /// A row-major tensor that the network owns.
  result<any_view> new_tensor(dtype type, const dims& sizes) noexcept {
    if (!file.in.charge(bytes_of(sizes, type))) return file.in.failure();
    result<any_tensor> made = any_tensor::create(type, sizes, contiguous_order(sizes.size()));
    TENLAY_TRY(made.status());
    return model.keep(*std::move(made));
  }

  /// Those of an 8-bit constant, as int8.
  result<any_const_view> bytes_in(const tflite_tensor& constant) noexcept {
    TENLAY_TRY(constant.refusal);
    TENLAY_TRY(check_byte_type(constant.type).about("a constant"));
    const result<any_const_view> values = file.values_of(constant);
    if (!values.ok() || constant.type == dtype::i8) return values;
    const result<any_view> flipped = new_tensor(dtype::i8, constant.sizes);
    TENLAY_TRY(flipped.status());
    TENLAY_TRY(requantize_s8::create(to_signed)->run(*values, *flipped));
    return any_const_view(*flipped);
  }

  /// Aligned floats. @param keeps_f16 Whether they may stay f16, if they are.
  result<any_const_view> real_values_of(const tflite_tensor& constant, bool keeps_f16) {
    TENLAY_TRY(constant.refusal);
    const result<any_const_view> values = file.values_of(constant);
    TENLAY_TRY(values.status());
    if (constant.inner_type() == dtype::i8) return dequantized(constant, *values);
    if (constant.type != dtype::f16) TENLAY_TRY(check_dtype(constant.type, dtype::f32).about("a constant"));
    const dtype type = keeps_f16 ? constant.type : dtype::f32;
    if (type == constant.type && is_aligned(values->data(), type)) return values;
    const result<any_view> made = new_tensor(type, constant.sizes);
    TENLAY_TRY(made.status());
    const auto* const from = static_cast<const std::byte*>(values->data());
    if (type == constant.type) copy_bytes(made->data(), from, static_cast<index_t>(constant.bytes.count));
    for (index_t i = 0; type != constant.type && i < made->element_count(); ++i)
      static_cast<float*>(made->data())[i] = static_cast<float>(read<f16>(from + 2 * i));
    return any_const_view(*made);
  }

  tflite_file& file;
  net::network& model;

 protected:
  static constexpr unary_params to_signed{1, 128, 1, 0, dtype::u8, dtype::i8};
  static constexpr unary_params to_unsigned{1, 0, 1, 128, dtype::i8, dtype::u8};

 private:
  result<any_const_view> dequantized(const tflite_tensor& constant, const any_const_view& stored) {
    const std::int64_t scales = constant.scales.count;
    const int axis = static_cast<int>(constant.scale_axis);
    if (scales != 1 && (axis < 0 || axis >= stored.rank() || scales != stored.size(axis)))
      return status(errc::bad_format, "its weights need one scale, or one for each position along an axis").got(scales);
    const result<any_view> made = new_tensor(dtype::f32, constant.sizes);
    TENLAY_TRY(made.status());
    const index_t run = scales == 1 ? made->element_count() : stored.stride(axis);
    const std::int32_t flip = constant.type == dtype::u8 ? 0 : 128;
    for (index_t first = 0; first < made->element_count(); first += run) {
      const float scale = file.scale_at(constant, first / run % scales);
      const std::int32_t zero_point = file.zero_point_at(constant, first / run % scales) + 128;
      for (index_t i = first; i < first + run; ++i)
        static_cast<float*>(made->data())[i] =
            scale * static_cast<float>((static_cast<const std::uint8_t*>(stored.data())[i] ^ flip) - zero_point);
    }
    return any_const_view(*made);
  }
};

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
