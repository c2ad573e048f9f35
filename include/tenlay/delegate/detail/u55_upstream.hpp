// How ExecuTorch's Arm backend judges views and permutes for an Ethos-U55, defects included.
#pragma once

#include <cstdint>

#include "tenlay/delegate/ethos_u55/rules.hpp"
#include "tenlay/delegate/well_formed.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace u55 {

namespace rule = ethos_u55::rule;

/// The product of the max(1, rank - 2) largest sizes.
constexpr std::int64_t largest_axis_product(dims sizes) noexcept {
  const int rank = sizes.size();
  std::int64_t* const size = sizes.begin();
  std::int64_t product = 1;
  for (int factors = rank > 2 ? rank - 2 : smaller(rank, 1); factors > 0; --factors) {
    int largest = 0;
    for (int axis = 1; axis < rank; ++axis) largest = size[axis] > size[largest] ? axis : largest;
    product = saturating_product(product, size[largest]);
    size[largest] = -1;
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
             ? verdict::at_most(rule::view_numel, saturating_count(side), ethos_axis_limit)
             : verdict::at_most(rule::view_axis_product, largest_axis_product(side), ethos_axis_limit);
}

/// A rank-4 permutation as decimal digits, so that 0,2,1,3 is 213.
constexpr std::int64_t digits_of(const dims& permutation) noexcept {
  return permutation[0] * 1000 + permutation[1] * 100 + permutation[2] * 10 + permutation[3];
}

constexpr verdict check_native_sizes(const dims& shape) noexcept {
  const std::int64_t largest = larger(saturating_product(shape[0], shape[1]), larger(shape[2], shape[3]));
  return verdict::at_most(rule::permute_native, largest, ethos_axis_limit);
}

constexpr bool npu_transposes_int32(const dims& shape, const dims& permutation) noexcept {
  switch (digits_of(permutation)) {
    case 123: return shape[3] <= 32768;
    case 213: return shape[0] == 1 && larger(shape[1], shape[2]) <= ethos_axis_limit && shape[3] <= 16384;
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
  return verdict::at_most(rule::permute_other, saturating_count(shape), ethos_axis_limit);
}

/// The partitioner's check, up to PR 19044. It applies limits meant for the input to the output's shape.
constexpr verdict check_partitioned_permute(const dims& input, const dims& permutation, dtype type) noexcept {
  if (input.size() > 4) {
    if (type == dtype::i32) return verdict::reject(rule::permute_high_rank);
    return verdict::at_most(rule::permute_high_rank, saturating_count(input), ethos_axis_limit);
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
