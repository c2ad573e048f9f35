// The tensors and the operators of a .tflite file, as it declares them. Field ids are those of TensorFlow Lite's
// schema.
#pragma once

#include <string>

#include "tenlay/core/detail/scales.hpp"
#include "tenlay/core/detail/size_checks.hpp"
#include "tenlay/io/detail/flat_reader.hpp"
#include "tenlay/net.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

struct tflite_tensor {
  std::string name;
  dims sizes;
  dims signature;  // Has -1 for each size that is free, if any is.
  dtype type = dtype::i8;
  flat_vector bytes;  // Of a constant.
  flat_vector scales, zero_points;
  std::int32_t scale_axis = 0;
  status refusal{};  // Why no operator here can take it.

  bool is_free(int axis) const noexcept {
    return sizes[axis] == -1 || (axis < signature.size() && signature[axis] == -1);
  }
  /// In the network, uint8 values are int8 ones, less 128.
  dtype inner_type() const noexcept { return type == dtype::u8 ? dtype::i8 : type; }
  std::int32_t inner_offset() const noexcept { return type == dtype::u8 ? -128 : 0; }
};

struct tflite_operator {
  std::int32_t code = 0;
  flat_table code_entry, options;
  std::uint8_t options_type = 0;
  flat_vector inputs, outputs;
};

class tflite_file {
 public:
  /// The source is `data`. Parts can be shared, so the work is bounded by a multiple of the size.
  tflite_file(byte_source& source, const void* data) noexcept
      : in(source, (std::int64_t{16} << 20U) + 64 * smaller(source.size(), largest_flatbuffer)),
        data_(static_cast<const std::byte*>(data)),
        size_(source.size()) {}

  status open() {
    in.require(size_ > 0, "it is empty");
    in.require(size_ >= 8 && in.text_at(4, 4) == "TFL3", "it is no TensorFlow Lite model: bytes 4 to 7 are not TFL3");
    const flat_table root = in.root();
    const auto version = in.scalar<std::uint32_t>(root, 0);
    if (version != 3) in.fail(status(errc::unsupported, "its schema is of another version").expecting(3).got(version));
    codes_ = in.vector(root, 1, 4);
    buffers_ = in.vector(root, 4, 4);
    const flat_vector graphs = in.vector(root, 2, 4);
    in.require(graphs.count > 0, "it has no graph");
    const flat_table graph = in.table(graphs, 0);
    tensors = in.vector(graph, 0, 4);
    inputs = in.vector(graph, 1, 4);
    outputs = in.vector(graph, 2, 4);
    operators = in.vector(graph, 3, 4);
    return in.failure();
  }

  /// A tensor's index from a list of them, or -1 for one that is left out.
  int index_in(const flat_vector& list, std::int64_t position) noexcept {
    const std::int32_t index = position < list.count ? in.at<std::int32_t>(list.first + 4 * position) : -1;
    in.require(index >= -1 && index < tensors.count, "it names a tensor that does not exist");
    return in.ok() ? static_cast<int>(index) : -1;
  }

  tflite_operator operator_at(std::int64_t index) noexcept {
    const flat_table entry = in.table(operators, index);
    const auto code = in.scalar<std::uint32_t>(entry, 0);
    in.require(code < codes_.count, "its code is not in the file's list");
    const flat_table code_entry = in.table(codes_, code);
    // Older files have only the first field, and newer ones stop it at 127.
    return {larger<std::int32_t>(in.scalar<std::int8_t>(code_entry, 0), in.scalar<std::int32_t>(code_entry, 3)),
            code_entry,
            in.table(entry, 4),
            in.scalar<std::uint8_t>(entry, 3),
            in.vector(entry, 1, 4),
            in.vector(entry, 2, 4)};
  }

  result<tflite_tensor> tensor_at(int index) {
    in.require(index >= 0, "a tensor that it needs is left out");
    const flat_table entry = in.table(tensors, larger(index, 0));
    const flat_table quantized = in.table(entry, 4);
    const result<dtype> type = dtype_with_code(in.scalar<std::int8_t>(entry, 1));
    tflite_tensor found{in.string(entry, 3),
                        in.numbers<std::int32_t>(in.vector(entry, 0, 4)),
                        in.numbers<std::int32_t>(in.vector(entry, 7, 4)),
                        type.ok() ? *type : dtype::i8,
                        buffer_at(in.scalar<std::uint32_t>(entry, 2)),
                        in.vector(quantized, 2, 4),
                        in.vector(quantized, 3, 8),
                        in.scalar<std::int32_t>(quantized, 6)};
    const bool is_plain = in.scalar<std::uint8_t>(entry, 5) == 0 && in.table(entry, 6).place == 0 &&
                          in.scalar<std::uint32_t>(entry, 10) == 0 && in.scalar<std::uint8_t>(quantized, 4) == 0;
    TENLAY_TRY(in.failure());
    found.refusal = is_plain
                        ? type.status()
                        : status(errc::unsupported,
                                 "a tensor is a variable, is sparse, lies in another file or is quantized in blocks");
    return found;
  }

  /// Where a constant lies in the file. It may not be aligned.
  result<any_const_view> values_of(const tflite_tensor& constant) const noexcept {
    if (constant.bytes.count == 0) return status(errc::unsupported, "its weights or its settings are not constants");
    TENLAY_TRY(check_sizes(constant.sizes));
    const std::int64_t bytes = saturating_product(saturating_count(constant.sizes), size_of(constant.type));
    if (bytes != constant.bytes.count)
      return status(errc::bad_format, "a constant's bytes do not suit its sizes")
          .expecting(bytes)
          .got(constant.bytes.count);
    const dims order = contiguous_order(constant.sizes.size());
    return any_const_view(unchecked, data_ + constant.bytes.first, constant.type, constant.sizes,
                          dense_strides(constant.sizes, order), &order);
  }

  /// @pre `values_of` passed, the tensor is int32 or int64, and it has this element.
  std::int64_t integer_at(const tflite_tensor& constant, std::int64_t index) noexcept {
    return constant.type == dtype::i32 ? in.at<std::int32_t>(constant.bytes.first + 4 * index)
                                       : in.at<std::int64_t>(constant.bytes.first + 8 * index);
  }

  /// One scale serves every channel. @pre there is one.
  float scale_at(const tflite_tensor& tensor, std::int64_t channel) noexcept {
    return bit_cast<float>(in.at<std::uint32_t>(tensor.scales.first + (tensor.scales.count == 1 ? 0 : 4 * channel)));
  }

  /// As the network has it.
  std::int32_t zero_point_at(const tflite_tensor& tensor, std::int64_t channel) noexcept {
    const std::int64_t stored =
        channel < tensor.zero_points.count ? in.at<std::int64_t>(tensor.zero_points.first + 8 * channel) : 0;
    return saturated<std::int16_t>(stored) + tensor.inner_offset();
  }

  /// Of an activation.
  result<net::scheme> scheme_of(const tflite_tensor& tensor) noexcept {
    TENLAY_TRY(tensor.refusal);
    if (tensor.inner_type() != dtype::i8) return net::scheme{};
    if (tensor.scales.count != 1)
      return status(errc::unsupported, "an activation must have one scale").got(tensor.scales.count);
    const net::scheme found{static_cast<double>(scale_at(tensor, 0)), zero_point_at(tensor, 0)};
    TENLAY_TRY(check_scale(found.scale).about("a tensor's scale"));
    TENLAY_TRY(check_byte(found.zero_point - tensor.inner_offset(), tensor.type).about("a tensor's zero point"));
    return found;
  }

  flat_reader in;
  flat_vector tensors, inputs, outputs, operators;  // Of the first graph, which is the model's entry.

 private:
  static result<dtype> dtype_with_code(std::int8_t code) noexcept {
    switch (code) {
      case 0: return dtype::f32;
      case 1: return dtype::f16;
      case 2: return dtype::i32;
      case 3: return dtype::u8;
      case 4: return dtype::i64;
      case 6: return dtype::boolean;
      case 7: return dtype::i16;
      case 9: return dtype::i8;
      default: return status(errc::unsupported, "a tensor's type has a code that is not supported").got(code);
    }
  }

  /// Its bytes are in the table, or in a large model after it. Buffer 0 is empty.
  flat_vector buffer_at(std::uint32_t index) noexcept {
    if (index == 0) return {};
    in.require(index < buffers_.count, "a tensor names a buffer that does not exist");
    const flat_table buffer = in.table(buffers_, index);
    const flat_vector after{in.scalar<std::int64_t>(buffer, 1), in.scalar<std::int64_t>(buffer, 2)};
    if (after.first == 0 || after.first == 1) return in.vector(buffer, 0, 1);
    in.require(after.first > 0 && after.count >= 0 && after.count <= size_ - after.first,
               "it is cut short: a buffer ends past it");
    return after;
  }

  const std::byte* data_;
  std::int64_t size_;
  flat_vector codes_, buffers_;
};

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
