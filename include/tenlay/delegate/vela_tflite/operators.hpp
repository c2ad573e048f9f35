// Elementwise operators, reductions and moves in a .tflite file. A tensor's order is how the file stores it.
#pragma once

#include <cstdint>
#include <string_view>

#include "tenlay/delegate/detail/u55_upstream.hpp"
#include "tenlay/delegate/ethos_u55/reductions.hpp"
#include "tenlay/delegate/vela_tflite/rules.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace vela {

namespace rule = vela_tflite::rule;
using vela_tflite::npu;

inline constexpr std::string_view on_every_npu =
    " ABS ADD ARG_MAX AVERAGE_POOL_2D BATCH_MATMUL CONCATENATION CONV_2D DEPTHWISE_CONV_2D ELU EXP EXPAND_DIMS"
    " FULLY_CONNECTED GELU HARD_SWISH LEAKY_RELU LOG LOGISTIC MAXIMUM MAX_POOL_2D MEAN MINIMUM MIRROR_PAD MUL NEG PACK"
    " PAD PADV2 PRELU QUANTIZE REDUCE_MAX REDUCE_MIN RELU RELU6 RELU_0_TO_1 RELU_N1_TO_1 RESHAPE RESIZE_BILINEAR"
    " RESIZE_NEAREST_NEIGHBOR RSQRT SLICE SOFTMAX SPLIT SPLIT_V SQUARED_DIFFERENCE SQUEEZE STRIDED_SLICE SUB SUM TANH"
    " TILE TRANSPOSE TRANSPOSE_CONV UNIDIRECTIONAL_SEQUENCE_LSTM UNPACK ";
inline constexpr std::string_view on_u85_only =
    " ASSIGN_VARIABLE CAST DIV EQUAL GATHER GREATER GREATER_EQUAL LESS LESS_EQUAL LOGICAL_AND LOGICAL_NOT LOGICAL_OR"
    " NOT_EQUAL READ_VARIABLE REDUCE_ALL REDUCE_ANY REVERSE_V2 SCATTER_ND SELECT SELECT_V2 VAR_HANDLE ";

constexpr bool has_word(std::string_view words, std::string_view word) noexcept {
  for (std::size_t at = 0; at + word.size() + 1 < words.size(); ++at) {
    if (words[at] == ' ' && words[at + word.size() + 1] == ' ' && words.substr(at + 1, word.size()) == word)
      return true;
  }
  return false;
}

/// Whether an operator takes int32 on a U55.
enum class width : std::uint8_t { narrow, wide };

constexpr verdict check_type(dtype type, npu target, width most = width::narrow) noexcept {
  constexpr dtype_set narrow{dtype::u8, dtype::i8, dtype::i16};
  constexpr dtype_set on_u85{dtype::boolean, dtype::i32, dtype::i64};
  return verdict::require(rule::dtype, narrow.contains(type) || (most == width::wide && type == dtype::i32) ||
                                           (target == npu::u85 && on_u85.contains(type)));
}

/// For a fault past Vela's own checks. It keeps the numbers.
constexpr verdict unless_lowered(const verdict& answer) noexcept {
  return answer.accepted() ? answer : verdict::reject(rule::lowering, answer.value(), answer.limit());
}

/// The same reduction, on the sizes as they are stored.
constexpr reduce_spec as_stored(reduce_spec reduce) noexcept {
  const dims order = order_of(reduce.input);
  reduce.axes = reduced_axes(gathered(inverted(order), reduce.axes), order.size());
  reduce.input = {gathered(reduce.input.sizes, order), reduce.input.type};
  return reduce;
}

/// A size by its place from the end, or 1 where there is none.
constexpr std::int64_t from_end(const dims& sizes, int place) noexcept {
  return place <= sizes.size() ? sizes[sizes.size() - place] : 1;
}

constexpr verdict check_mean(const dims& sizes, const dims& axes) noexcept {
  const bool has_a_one = from_end(sizes, 1) == 1 || from_end(sizes, 2) == 1 || from_end(sizes, 3) == 1;
  verdict worst = verdict::at_most(rule::mean, saturating_count(sizes, 0, sizes.size() - 3), 1) &
                  verdict::require(rule::mean, has_a_one || !is_reduced(axes, sizes.size() - 1, sizes.size()));
  for (const std::int64_t axis : axes) worst = worst & verdict::at_most(rule::mean, sizes[axis], 4096);
  return worst;
}

constexpr verdict check_u55_transpose(const dims& sizes, const dims& axes, dtype type) noexcept {
  const int rank = sizes.size();
  int fixed = 0;
  while (fixed < rank && axes[fixed] == fixed) ++fixed;
  const std::int64_t batch = saturating_count(sizes, 0, rank - 3);
  const std::int64_t side = larger(from_end(sizes, 1), larger(from_end(sizes, 2), from_end(sizes, 3)));
  if (type != dtype::i32) {
    const bool is_native = batch == 1 && fixed >= rank - 3;
    return verdict::at_most(rule::transpose,
                            fixed == rank ? 1
                            : is_native   ? side
                                          : u55::largest_axis_product(sizes),
                            ethos_axis_limit);
  }
  TENLAY_RETURN_UNLESS_ACCEPTED(verdict::at_most(rule::transpose, rank, 4));
  if (fixed == rank) return verdict::at_most(rule::transpose, from_end(sizes, 1), ethos_axis_limit / 2);
  if (fixed == rank - 2)
    return verdict::at_most(rule::transpose, larger(side, saturating_count(sizes, 0, rank - 2)), ethos_axis_limit);
  return verdict::require(rule::transpose, fixed == rank - 3 && axes[rank - 1] == rank - 1 && batch == 1) &
         verdict::at_most(rule::transpose, side, ethos_axis_limit) &
         verdict::at_most(rule::transpose, from_end(sizes, 1), ethos_axis_limit / 4);
}

}  // namespace vela
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

namespace tenlay::vela_tflite {
inline namespace TENLAY_ISA_KEY {

/// @param name As in TensorFlow Lite's schema, such as "CONV_2D".
constexpr verdict check_name(std::string_view name, npu target) noexcept {
  using detail::vela::has_word;
  return verdict::require(rule::op, has_word(detail::vela::on_every_npu, name) ||
                                        (target == npu::u85 && has_word(detail::vela::on_u85_only, name)));
}

constexpr verdict check_view(const tensor_spec& input, const dims& output, npu target) noexcept {
  return check_well_formed_view(input, output) &
         detail::vela::check_type(input.type, target, detail::vela::width::wide);
}

constexpr verdict check_permute(const tensor_spec& input, const dims& permutation, npu target) noexcept {
  TENLAY_RETURN_UNLESS_ACCEPTED(check_well_formed_permute(input, permutation) &
                                detail::vela::check_type(input.type, target, detail::vela::width::wide) &
                                verdict::at_most(rule::transpose, input.sizes.size(), 8));
  const dims order = detail::order_of(input);
  return target == npu::u85
             ? verdict()
             : detail::vela::check_u55_transpose(detail::gathered(input.sizes, order),
                                                 detail::gathered(detail::inverted(order), permutation), input.type);
}

constexpr verdict check_flip(const tensor_spec& input, const dims& axes, npu target) noexcept {
  return check_well_formed_axes(input, axes) & check_name("REVERSE_V2", target) &
         detail::vela::check_type(input.type, target);
}

/// One whose steps are 0 or 1 may also be a tile.
constexpr verdict check_slice(const slice_spec& slice, npu target) noexcept {
  TENLAY_RETURN_UNLESS_ACCEPTED(check_well_formed(slice));
  const int rank = slice.sizes.size();
  verdict worst = detail::vela::check_type(slice.input.type, target);
  for (int axis = 0; axis < rank; ++axis) {
    worst = worst & verdict::at_least(rule::slice, slice.steps[axis], 0);
    if (axis != rank - 2 && axis != rank - 3) worst = worst & verdict::at_most(rule::slice, slice.steps[axis], 1);
  }
  return worst;
}

constexpr verdict check_pad(const pad_spec& pad, npu target) noexcept {
  using detail::vela::width;
  return check_well_formed(pad) & verdict::require(rule::op, pad.mode != mirror::edge) &
         detail::vela::check_type(pad.input.type, target, pad.mode ? width::wide : width::narrow);
}

constexpr verdict check_concatenation(const concatenation_spec& joined, npu target) noexcept {
  return check_well_formed(joined) & detail::vela::check_type(joined.output.type, target);
}

constexpr verdict check_binary(const binary_spec& binary, npu target) noexcept {
  using detail::vela::width;
  const binary_kind kind = binary.kind;
  const bool is_extremum = kind == binary_kind::minimum || kind == binary_kind::maximum;
  return check_well_formed_broadcast(binary.a, binary.b) &
         (kind == binary_kind::div ? check_name("DIV", target) : verdict()) &
         detail::vela::check_type(binary.a.type, target, kind <= binary_kind::mul ? width::wide : width::narrow) &
         verdict::require(rule::extremum, !is_extremum || !binary.rescales);
}

constexpr verdict check_unary(const unary_spec& unary, npu target) noexcept {
  using detail::vela::width;
  const unary_function& function = unary.function;
  const dtype type = unary.input.type;
  const bool is_listed =
      function.kind == unary_kind::cast
          ? target == npu::u85
          : function.kind != unary_kind::table && !function.is(activation::sqrt) && !function.is(activation::square);
  const bool is_signed = function.is(activation::rsqrt) || function.is(activation::log);
  const bool is_bytes = function.is(activation::gelu) || function.is(activation::gelu_tanh);
  const bool type_fits = is_signed  ? type == dtype::i8 || type == dtype::i16
                         : is_bytes ? size_of(type) == 1
                                    : type == dtype::i8 || !function.is(activation::elu);
  const bool is_table =
      function.is(activation::logistic) || function.is(activation::tanh) || function.is(activation::exp);
  const width most = function.is(activation::negate) ? width::wide : width::narrow;
  return check_well_formed(unary) &
         verdict::require(rule::bytes, size_of(type) == 1 || !function.is(activation::hard_swish)) &
         verdict::require(rule::op, is_listed) & detail::vela::check_type(type, target, most) &
         detail::vela::check_type(unary.output_type, target, most) & verdict::require(rule::dtype, type_fits) &
         verdict::require(rule::lowering, !is_table || size_of(type) <= 2);
}

constexpr verdict check_reduce(const reduce_spec& given, npu target) noexcept {
  namespace vela = detail::vela;
  const vela::width most = given.kind == reduction::sum ? vela::width::wide : vela::width::narrow;
  TENLAY_RETURN_UNLESS_ACCEPTED(
      check_well_formed(given) &
      verdict::require(rule::bytes, size_of(given.input.type) == 1 || given.kind != reduction::arg_max) &
      verdict::require(rule::op, given.kind != reduction::arg_min) &
      vela::check_type(given.input.type, given.kind == reduction::mean ? npu::u55 : target, most));
  const reduce_spec reduce = vela::as_stored(given);
  const dims& sizes = reduce.input.sizes;
  if (reduce.kind == reduction::mean) return vela::check_mean(sizes, reduce.axes);
  if (target == npu::u85) return {};
  if (reduce.kind == reduction::sum) return detail::u55::check_vela_sum(rule::lowering, sizes, reduce.axes);
  if (reduce.kind != reduction::arg_max) return {};
  return verdict::equal(rule::arg_max, reduce.axes[0], sizes.size() - 1) &
         verdict::at_most(rule::arg_max, sizes[reduce.axes[0]], 127) &
         detail::u55::check_vela_arg_max(rule::lowering, sizes, reduce.axes[0], reduce.input.type);
}

constexpr verdict check_softmax(const softmax_spec& softmax, npu target) noexcept {
  namespace vela = detail::vela;
  const tensor_spec& input = softmax.input;
  TENLAY_RETURN_UNLESS_ACCEPTED(check_well_formed_axes(input, {softmax.axis}));
  const dims order = detail::order_of(input);
  const dims sizes = detail::gathered(input.sizes, order);
  return verdict::require(rule::op, !softmax.logarithmic && order[order.size() - 1] == softmax.axis) &
         vela::check_type(input.type, target) &
         verdict::at_most(rule::softmax, detail::saturating_product(vela::from_end(sizes, 2), vela::from_end(sizes, 3)),
                          detail::ethos_axis_limit) &
         vela::unless_lowered(vela::check_type(input.type, npu::u55)) &
         verdict::at_most(rule::lowering, vela::from_end(sizes, 1), detail::ethos_axis_limit);
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::vela_tflite
