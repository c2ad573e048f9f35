// Which views and permutes ExecuTorch's Arm backend gives to an Ethos-U55. Shapes are logical PyTorch shapes.
//
// Source: pytorch/executorch, backends/arm/operator_support/ethos_u55_support.py and
// backends/arm/_passes/decompose_permute_for_u55_pass.py, at the commits named in `rules`. Not checked on an NPU.
#pragma once

#include <cstdint>

#include "tenlay/core/dtype.hpp"
#include "tenlay/delegate/well_formed.hpp"

namespace tenlay::ethos_u55 {

/// Which toolchain to answer for. Each reproduces it exactly, defects included.
enum class rules : std::uint8_t {
  element_count,   ///< ExecuTorch 87e65ac, before PR 19044.
  axis_product,    ///< ExecuTorch 1cc2d53, with PR 19044. Permutes are as before.
  executorch_1_5,  ///< ExecuTorch cff6f4d.
};

inline constexpr std::int64_t axis_limit = 65536;

namespace rule {

inline constexpr delegate_rule rank{"arm.rank", "every tensor has at most 6 axes", "ExecuTorch 87e65ac"};
inline constexpr delegate_rule move_dtype{"u55.dtype.move", "data that is only moved is int8, int16 or int32",
                                          "ExecuTorch 87e65ac"};
inline constexpr delegate_rule view_int32{"u55.view.int32", "a view that needs a transpose is not of int32",
                                          "ExecuTorch 87e65ac"};
inline constexpr delegate_rule view_numel{"u55.view.numel", "a view that needs a transpose has at most 65536 elements",
                                          "ExecuTorch 87e65ac"};
inline constexpr delegate_rule view_axis_product{
    "u55.view.axis_product", "where a view needs a transpose, its rank - 2 largest sizes multiply to at most 65536",
    "ExecuTorch 87e65ac"};
inline constexpr delegate_rule permute_native{
    "u55.permute.native", "in a transpose that the NPU has an instruction for, N*H, W and C are each at most 65536",
    "ExecuTorch 87e65ac"};
inline constexpr delegate_rule permute_other{
    "u55.permute.other", "a transpose that the NPU has no instruction for has at most 65536 elements",
    "ExecuTorch 87e65ac"};
inline constexpr delegate_rule permute_int32{
    "u55.permute.int32", "an int32 transpose is not one that the NPU supports (this toolchain inverts the test)",
    "ExecuTorch 87e65ac"};
inline constexpr delegate_rule permute_high_rank{
    "u55.permute.high_rank", "a permute of rank 5 or 6 is not of int32 and has at most 65536 elements",
    "ExecuTorch 87e65ac"};
inline constexpr delegate_rule permute_worst_case{
    "u55.permute.worst_case", "a permute is sure to stay whole if its rank - 2 largest sizes multiply to at most 65536",
    "ExecuTorch 87e65ac"};

}  // namespace rule
}  // namespace tenlay::ethos_u55

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace u55 {

using ethos_u55::axis_limit;
namespace rule = ethos_u55::rule;

constexpr verdict check_movable(dtype type) noexcept {
  const bool movable = type == dtype::i8 || type == dtype::i16 || type == dtype::i32;
  return movable ? verdict() : verdict::reject(rule::move_dtype);
}

/// The product of the max(1, rank - 2) largest sizes.
constexpr std::int64_t largest_axis_product(dims sizes) noexcept {
  std::int64_t product = 1;
  const int factors = smaller(sizes.size(), larger(1, sizes.size() - 2));
  for (int taken = 0; taken < factors; ++taken) {
    int largest = 0;
    for (int axis = 1; axis < sizes.size(); ++axis) largest = sizes[axis] > sizes[largest] ? axis : largest;
    product = saturating_product(product, sizes[largest]);
    sizes[largest] = -1;
  }
  return product;
}

/// These toolchains store rank 4 and up channels-last, so reshaping `side` to or from `other` can hide a transpose.
constexpr bool needs_transpose(const dims& side, const dims& other) noexcept {
  if (side.size() != 4) return side.size() > 4;
  const bool channels_mix_with_pixels = side[1] > 1 && (side[2] > 1 || side[3] > 1);
  return channels_mix_with_pixels && (other.size() != 4 || side[0] != other[0] || side[1] != other[1]);
}

constexpr verdict check_view_side(const dims& side, const dims& other, dtype type, ethos_u55::rules set) noexcept {
  if (!needs_transpose(side, other)) return {};
  if (type == dtype::i32) return verdict::reject(rule::view_int32);
  return set == ethos_u55::rules::element_count
             ? verdict::at_most(rule::view_numel, saturating_count(side), axis_limit)
             : verdict::at_most(rule::view_axis_product, largest_axis_product(side), axis_limit);
}

/// A rank-4 permutation as decimal digits, so that 0,2,1,3 is 213.
constexpr std::int64_t digits_of(const dims& permutation) noexcept {
  return permutation[0] * 1000 + permutation[1] * 100 + permutation[2] * 10 + permutation[3];
}

constexpr verdict check_native_sizes(const dims& shape) noexcept {
  const std::int64_t largest = larger(saturating_product(shape[0], shape[1]), larger(shape[2], shape[3]));
  return verdict::at_most(rule::permute_native, largest, axis_limit);
}

constexpr bool npu_transposes_int32(const dims& shape, const dims& permutation) noexcept {
  switch (digits_of(permutation)) {
    case 123: return shape[3] <= 32768;
    case 213: return shape[0] == 1 && larger(shape[1], shape[2]) <= axis_limit && shape[3] <= 16384;
    case 132: return check_native_sizes(shape).accepted();
    default: return false;
  }
}

constexpr bool moves_only_size_one_axes(const dims& shape, const dims& permutation) noexcept {
  std::int64_t previous = -1;
  for (const std::int64_t axis : permutation) {
    if (shape[axis] == 1) continue;
    if (axis < previous) return false;
    previous = axis;
  }
  return true;
}

constexpr verdict check_rank4_transpose(const dims& shape, const dims& permutation, dtype type) noexcept {
  if (type == dtype::i32) {
    return npu_transposes_int32(shape, permutation) ? verdict::reject(rule::permute_int32) : verdict();
  }
  if (moves_only_size_one_axes(shape, permutation)) return {};
  const std::int64_t digits = digits_of(permutation);
  if (digits == 213 || digits == 132 || digits == 312 || digits == 231 || digits == 321) {
    return check_native_sizes(shape);
  }
  return verdict::at_most(rule::permute_other, saturating_count(shape), axis_limit);
}

/// The partitioner's check, up to PR 19044. It applies limits meant for the input to the output's shape.
constexpr verdict check_partitioned_permute(const dims& input, const dims& permutation, dtype type) noexcept {
  if (input.size() > 4) {
    if (type == dtype::i32) return verdict::reject(rule::permute_high_rank);
    return verdict::at_most(rule::permute_high_rank, saturating_count(input), axis_limit);
  }
  const int padding = 4 - input.size();
  dims shape;
  dims axes;
  for (int i = 0; i < 4; ++i) {
    shape.push_back(i < padding ? 1 : input[permutation[i - padding]]);
    axes.push_back(i < padding ? i : permutation[i - padding] + padding);
  }
  const verdict as_written = check_rank4_transpose(shape, axes, type);
  if (input.size() < 3) return as_written;

  const dims to_nhwc{0, 2, 3, 1};
  const dims stored_axes = gathered(inverted(to_nhwc), gathered(axes, to_nhwc));
  return as_written & check_rank4_transpose(gathered(shape, to_nhwc), stored_axes, type);
}

}  // namespace u55
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

namespace tenlay::ethos_u55 {
inline namespace TENLAY_ISA_KEY {

/// Whether `view_copy` from `input` to `output` is delegated.
constexpr verdict check_view(const dims& input, const dims& output, dtype type, rules set) noexcept {
  const verdict form = detail::well_formed_view(input, output);
  if (!form.accepted()) return form;
  const verdict basics =
      verdict::at_most(rule::rank, detail::larger(input.size(), output.size()), 6) & detail::u55::check_movable(type);
  if (set == rules::executorch_1_5) return basics;
  return basics & detail::u55::check_view_side(input, output, type, set) &
         detail::u55::check_view_side(output, input, type, set);
}

/// Whether `permute_copy` is delegated. Axis i of the result is axis permutation[i] of `input`.
constexpr verdict check_permute(const dims& input, const dims& permutation, dtype type, rules set) noexcept {
  const verdict form = detail::well_formed_permute(input, permutation);
  if (!form.accepted()) return form;
  const verdict basics = verdict::at_most(rule::rank, input.size(), 6) & detail::u55::check_movable(type);
  if (set != rules::executorch_1_5) return basics & detail::u55::check_partitioned_permute(input, permutation, type);
  return basics & verdict::at_most(rule::permute_worst_case, detail::u55::largest_axis_product(input), axis_limit,
                                   outcome::needs_rewriting);
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::ethos_u55
