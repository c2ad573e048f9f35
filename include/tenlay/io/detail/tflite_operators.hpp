// From the names of TensorFlow Lite's operators to the functions that read them.
#pragma once

#include "tenlay/io/detail/tflite_arithmetic.hpp"
#include "tenlay/io/detail/tflite_floats.hpp"
#include "tenlay/io/detail/tflite_movement.hpp"
#include "tenlay/io/detail/tflite_names.hpp"
#include "tenlay/io/detail/tflite_sizes.hpp"
#include "tenlay/io/detail/tflite_windows.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

/// Which form of a tensor of rank 4 an operator works on.
enum class tflite_takes : std::uint8_t { declared, image, either };

using tflite_read_fn = void(tflite_node& node);

/// By the dtype of its data. Each may be null.
struct tflite_readers {
  tflite_read_fn* bytes = nullptr;  // int8 and uint8.
  tflite_read_fn* floats = nullptr;
  tflite_read_fn* others = nullptr;

  /// Whether it is only folded.
  constexpr bool are_none() const noexcept { return bytes == nullptr && floats == nullptr; }
  constexpr tflite_read_fn* of(dtype type) const noexcept {
    return type == dtype::i8 ? bytes : type == dtype::f32 ? floats : others;
  }
};

constexpr tflite_readers for_numbers(tflite_read_fn* read) noexcept { return {read, read}; }
constexpr tflite_readers for_any(tflite_read_fn* read) noexcept { return {read, read, read}; }
template <activation Function>
inline constexpr tflite_readers as_activation{read_tflite_activation<Function>, read_tflite_float_activation<Function>};

template <class Int8, class Floats, bool HasActivation = false>
inline constexpr tflite_readers as_binary{read_tflite_binary<Int8, HasActivation>,
                                          read_tflite_float_binary<Floats, HasActivation>};

struct tflite_reading {
  std::string_view name;
  std::uint8_t options_type;  // 0 if no option is read.
  tflite_takes takes;
  tflite_readers read;
  dims (*fold)(tflite_node& node) = nullptr;  // For an output that is a list of sizes.
  int data_position = 0;                      // Among its inputs.
};

inline constexpr tflite_reading tflite_readings[] = {
    {"ABS", 0, tflite_takes::either, as_activation<activation::abs>},
    {"ADD", 11, tflite_takes::either, as_binary<net::add, net::add_f32, true>, fold_tflite_pair<'+'>},
    {"ARG_MAX", 40, tflite_takes::either, for_numbers(read_tflite_reduce<reduction::arg_max>)},
    {"ARG_MIN", 57, tflite_takes::either, for_numbers(read_tflite_reduce<reduction::arg_min>)},
    {"AVERAGE_POOL_2D",
     5,
     tflite_takes::image,
     {read_tflite_pool<net::avg_pool>, read_tflite_float_pool<net::avg_pool_f32>}},
    {"BATCH_MATMUL", 101, tflite_takes::declared, {read_tflite_matmul, read_tflite_float_matmul}},
    {"BATCH_TO_SPACE_ND", 0, tflite_takes::declared, for_numbers(read_tflite_batch_move<false>)},
    {"BROADCAST_TO", 0, tflite_takes::declared, for_any(read_tflite_broadcast)},
    {"CAST", 0, tflite_takes::declared, {}, fold_tflite_same},
    {"CONCATENATION", 10, tflite_takes::either, for_any(read_tflite_join<false>), fold_tflite_join},
    {"CONV_2D", 1, tflite_takes::image, {read_tflite_conv<false>, read_tflite_float_conv<false>}},
    {"DEPTHWISE_CONV_2D", 2, tflite_takes::image, {read_tflite_conv<true>, read_tflite_float_conv<true>}},
    {"DEPTH_TO_SPACE", 94, tflite_takes::image, for_any(read_tflite_depth_move<rearrangement::depth_to_space>)},
    {"DEQUANTIZE", 0, tflite_takes::either, {read_tflite_dequantize}},
    {"DIV", 29, tflite_takes::either, {nullptr, read_tflite_float_binary<net::div_f32, true>}, fold_tflite_pair<'/'>},
    {"ELU", 0, tflite_takes::either, as_activation<activation::elu>},
    {"EXP", 0, tflite_takes::either, as_activation<activation::exp>},
    {"EXPAND_DIMS", 0, tflite_takes::declared, for_any(read_tflite_squeeze), fold_tflite_same},
    {"FLOOR_DIV", 0, tflite_takes::declared, {}, fold_tflite_pair<'/'>},
    {"FULLY_CONNECTED", 8, tflite_takes::declared, {read_tflite_linear, read_tflite_float_linear}},
    {"GATHER", 23, tflite_takes::either, for_any(read_tflite_gather), fold_tflite_gather},
    {"GELU", 116, tflite_takes::either, as_activation<activation::gelu>},
    {"HARD_SWISH", 0, tflite_takes::either, as_activation<activation::hard_swish>},
    {"LEAKY_RELU", 75, tflite_takes::either, as_activation<activation::leaky_relu>},
    {"LOG", 0, tflite_takes::either, as_activation<activation::log>},
    {"LOGISTIC", 0, tflite_takes::either, as_activation<activation::logistic>},
    {"LOG_SOFTMAX", 0, tflite_takes::either, {read_tflite_log_softmax, read_tflite_float_softmax<true>}},
    {"MAXIMUM", 0, tflite_takes::either, as_binary<net::maximum, net::maximum_f32>},
    {"MAX_POOL_2D",
     5,
     tflite_takes::image,
     {read_tflite_pool<net::max_pool>, read_tflite_float_pool<net::max_pool_f32>}},
    {"MEAN", 27, tflite_takes::either, for_numbers(read_tflite_reduce<reduction::mean>)},
    {"MINIMUM", 0, tflite_takes::either, as_binary<net::minimum, net::minimum_f32>},
    {"MIRROR_PAD", 77, tflite_takes::either, for_any(read_tflite_mirror_pad)},
    {"MUL", 21, tflite_takes::either, as_binary<net::mul, net::mul_f32, true>, fold_tflite_pair<'*'>},
    {"NEG", 0, tflite_takes::either, as_activation<activation::negate>},
    {"PACK", 59, tflite_takes::declared, for_any(read_tflite_join<true>), fold_tflite_join},
    {"PAD", 0, tflite_takes::either, for_numbers(read_tflite_pad)},
    {"PADV2", 0, tflite_takes::either, for_numbers(read_tflite_pad)},
    {"PRELU", 0, tflite_takes::either, as_binary<net::prelu, net::prelu_f32>},
    {"QUANTIZE", 0, tflite_takes::either, for_any(read_tflite_quantize)},
    {"REDUCE_MAX", 27, tflite_takes::either, for_numbers(read_tflite_reduce<reduction::maximum>)},
    {"REDUCE_MIN", 27, tflite_takes::either, for_numbers(read_tflite_reduce<reduction::minimum>)},
    {"REDUCE_PROD", 0, tflite_takes::declared, {}, fold_tflite_product},
    {"RELU", 0, tflite_takes::either, {read_tflite_relu<0, 0>, read_tflite_float_relu<0, 0>}},
    {"RELU6", 0, tflite_takes::either, {read_tflite_relu<0, 6>, read_tflite_float_relu<0, 6>}},
    {"RELU_0_TO_1", 0, tflite_takes::either, {read_tflite_relu<0, 1>, read_tflite_float_relu<0, 1>}},
    {"RELU_N1_TO_1", 0, tflite_takes::either, {read_tflite_relu<-1, 1>, read_tflite_float_relu<-1, 1>}},
    {"RESHAPE", 0, tflite_takes::declared, for_any(read_tflite_reshape), fold_tflite_same},
    {"RESIZE_BILINEAR", 15, tflite_takes::image, for_numbers(read_tflite_resize<interpolation::bilinear>)},
    {"RESIZE_NEAREST_NEIGHBOR", 74, tflite_takes::image, for_numbers(read_tflite_resize<interpolation::nearest>)},
    {"REVERSE_V2", 0, tflite_takes::either, for_any(read_tflite_slice<reversed_selection>)},
    {"RSQRT", 0, tflite_takes::either, as_activation<activation::rsqrt>},
    {"SHAPE", 0, tflite_takes::declared, {}, fold_tflite_shape},
    {"SLICE", 0, tflite_takes::either, for_any(read_tflite_slice<plain_selection>), fold_tflite_slice<plain_selection>},
    {"SOFTMAX", 9, tflite_takes::declared, {read_tflite_softmax, read_tflite_float_softmax<false>}},
    {"SPACE_TO_BATCH_ND", 0, tflite_takes::declared, for_numbers(read_tflite_batch_move<true>)},
    {"SPACE_TO_DEPTH", 19, tflite_takes::image, for_any(read_tflite_depth_move<rearrangement::space_to_depth>)},
    {"SPLIT", 0, tflite_takes::either, for_any(read_tflite_split), nullptr, 1},
    {"SPLIT_V", 0, tflite_takes::either, for_any(read_tflite_uneven_split)},
    {"SQRT", 0, tflite_takes::either, as_activation<activation::sqrt>},
    {"SQUARE", 0, tflite_takes::either, as_activation<activation::square>},
    {"SQUARED_DIFFERENCE", 0, tflite_takes::either, as_binary<net::squared_difference, net::squared_difference_f32>},
    {"SQUEEZE", 0, tflite_takes::declared, for_any(read_tflite_squeeze), fold_tflite_same},
    {"STRIDED_SLICE", 32, tflite_takes::either, for_any(read_tflite_slice<strided_selection>),
     fold_tflite_slice<strided_selection>},
    {"SUB", 28, tflite_takes::either, as_binary<net::sub, net::sub_f32, true>, fold_tflite_pair<'-'>},
    {"SUM", 27, tflite_takes::either, for_numbers(read_tflite_reduce<reduction::sum>)},
    {"TANH", 0, tflite_takes::either, as_activation<activation::tanh>},
    {"TILE", 0, tflite_takes::declared, for_any(read_tflite_tile)},
    {"TRANSPOSE", 0, tflite_takes::declared, for_any(read_tflite_transpose)},
    {"TRANSPOSE_CONV",
     49,
     tflite_takes::image,
     {read_tflite_transposed_conv, read_tflite_float_transposed_conv},
     nullptr,
     2},
    {"UNPACK", 64, tflite_takes::either, for_any(read_tflite_unpack)},
};

/// For one that is not listed, a row that reads nothing.
inline tflite_reading tflite_reading_of(std::int32_t code) noexcept {
  for (const tflite_reading& row : tflite_readings) {
    if (row.name == tflite_operator_name(code)) return row;
  }
  return {{}, 0, tflite_takes::declared, {}};
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
