// What each view operation does to the dim order. For a typed view this runs while compiling, on what the type knows,
// and gives the result's type. For a run-time view it runs on the actual sizes.
#pragma once

#include <cstdint>

#include "tenlay/layout/detail/geometry.hpp"
#include "tenlay/layout/extents.hpp"
#include "tenlay/layout/strides.hpp"

namespace tenlay::detail {

struct known_layout {
  dims sizes;  // `dynamic` where unknown.
  dims order;  // Always a permutation, but meaningless unless `dense`.
  bool dense;
};

inline namespace TENLAY_ISA_KEY {

constexpr bool all_known(const dims& sizes) noexcept {
  bool known = true;
  for (const std::int64_t size : sizes) known = known && size != dynamic;
  return known;
}

/// The product of sizes first..last, or `dynamic`.
constexpr std::int64_t known_product(const dims& sizes, int first, int last) noexcept {
  std::int64_t product = 1;
  for (int axis = first; axis <= last; ++axis) {
    if (sizes[axis] == dynamic) return dynamic;
    product = saturating_product(product, sizes[axis]);
  }
  return product;
}

/// One dense tensor that has this layout, with `guess` for every unknown size.
struct example_tensor {
  constexpr example_tensor(const known_layout& layout, std::int64_t guess) noexcept {
    for (const std::int64_t size : layout.sizes) sizes.push_back(size == dynamic ? guess : size);
    strides = dense_strides(sizes, layout.order);
  }
  constexpr index_t size(int axis) const noexcept { return static_cast<index_t>(sizes[axis]); }
  constexpr index_t stride(int axis) const noexcept { return static_cast<index_t>(strides[axis]); }
  constexpr geometry<max_rank> shape() const noexcept { return {*this, sizes.size()}; }

  dims sizes, strides;
};

// Each of these three is false only if the static sizes rule the operation out.

constexpr bool counts_may_agree(const dims& a, const dims& b) noexcept {
  return !all_known(a) || !all_known(b) || known_product(a, 0, a.size() - 1) == known_product(b, 0, b.size() - 1);
}

constexpr bool may_broadcast(const dims& from, const dims& to) noexcept {
  bool possible = from.size() <= to.size();
  for (int axis = 0; possible && axis < from.size(); ++axis) {
    const std::int64_t size = to[axis + to.size() - from.size()];
    possible = from[axis] == 1 || from[axis] == dynamic || size == dynamic || size == from[axis];
  }
  return possible;
}

constexpr bool may_admit(const known_layout& from, const dims& order) noexcept {
  return !from.dense || orders_equivalent(example_tensor(from, 1).sizes, from.order, order);
}

constexpr known_layout after_permute(const known_layout& from, const dims& permutation) noexcept {
  return {gathered(from.sizes, permutation), gathered(inverted(permutation), from.order), from.dense};
}

/// `count` and `step` may be `dynamic`.
constexpr known_layout after_slice(known_layout from, int axis, std::int64_t count, std::int64_t step) noexcept {
  const dims sequence = without_size_one_axes(from.order, from.sizes);
  const bool keeps_all = from.sizes[axis] == 1 || (count == from.sizes[axis] && count != dynamic);
  const bool one_outermost_piece = !sequence.empty() && sequence[0] == axis && (step == 1 || count == 1);
  from.sizes[axis] = count;
  from.dense = from.dense && (keeps_all || one_outermost_piece || has_no_elements(from.sizes));
  return from;
}

constexpr known_layout after_flip(known_layout from, int axis) noexcept {
  from.dense = from.dense && (from.sizes[axis] == 1 || has_no_elements(from.sizes));
  return from;
}

constexpr known_layout after_squeeze(const known_layout& from, int axis) noexcept {
  dims order;
  for (const std::int64_t other : from.order) {
    if (other != axis) order.push_back(other > axis ? other - 1 : other);
  }
  return {erased(from.sizes, axis), order, from.dense};
}

constexpr known_layout after_select(const known_layout& from, int axis) noexcept {
  return after_squeeze(after_slice(from, axis, 1, 1), axis);
}

/// Adds a logical axis that stands at `place` in the order.
constexpr known_layout with_axis(known_layout from, int axis, std::int64_t size, std::int64_t place) noexcept {
  for (std::int64_t& other : from.order) other += other >= axis ? 1 : 0;
  return {inserted(from.sizes, axis, size), inserted(from.order, static_cast<int>(place), axis), from.dense};
}

/// A new first axis is outermost, and any other stands beside its logical neighbour. So hwc and nwc become nhwc.
constexpr known_layout after_unsqueeze(const known_layout& from, int axis) noexcept {
  const dims places = inverted(from.order);
  if (axis == 0) return with_axis(from, 0, 1, 0);
  return with_axis(from, axis, 1, axis < places.size() ? places[axis] : places[axis - 1] + 1);
}

constexpr known_layout after_broadcast(known_layout from, const dims& sizes) noexcept {
  while (from.sizes.size() < sizes.size()) from = after_unsqueeze(from, 0);
  // An axis is sure not to be stretched if it is known not to have size 1, or known to keep it.
  bool dense = from.dense;
  for (int axis = 0; axis < sizes.size(); ++axis) dense = dense && (from.sizes[axis] > 1 || sizes[axis] == 1);
  return {sizes, from.order, dense || (from.dense && has_no_elements(sizes))};
}

/// Whether the axes can be joined if every unknown size is `guess`: 1 is the best case, and 2 as bad as any.
constexpr status check_flatten(const known_layout& from, int first, int last, std::int64_t guess) noexcept {
  if (!from.dense || has_no_elements(from.sizes)) return {};
  return example_tensor(from, guess).shape().check_joined(first, last);
}

constexpr known_layout after_flatten(known_layout from, int first, int last) noexcept {
  const std::int64_t size = known_product(from.sizes, first, last);
  from.dense = from.dense && check_flatten(from, first, last, 2).ok();
  // The joined axis takes the place in the order of one that is not of size 1.
  for (int i = first; i < last; ++i) from = after_squeeze(from, from.sizes[first] == 1 ? first : first + 1);
  from.sizes[first] = size;
  return from;
}

constexpr known_layout after_split(known_layout from, int axis, const dims& parts) noexcept {
  const std::int64_t place = inverted(from.order)[axis];
  from.sizes[axis] = parts[0];
  for (int i = 1; i < parts.size(); ++i) from = with_axis(from, axis + i, parts[i], place + i);
  return from;
}

struct reshape_outcome {
  known_layout layout;
  status possible;  // A failure only if that is certain.
};

/// @pre if both element counts are known, they are equal.
constexpr reshape_outcome after_reshape(const known_layout& from, const dims& sizes) noexcept {
  const dims row_major = contiguous_order(sizes.size());
  if (!from.dense || !all_known(from.sizes) || !all_known(sizes)) {
    const bool in_sequence = without_size_one_axes(from.order, from.sizes) ==
                             without_size_one_axes(contiguous_order(from.sizes.size()), from.sizes);
    return {{sizes, row_major, from.dense && in_sequence}, {}};
  }
  index_t new_sizes[max_rank] = {};
  for (int axis = 0; axis < sizes.size(); ++axis) new_sizes[axis] = static_cast<index_t>(sizes[axis]);
  geometry<max_rank> shape = example_tensor(from, 1).shape();
  const status possible = shape.reshape(new_sizes, sizes.size());
  const dims& expected = sizes.size() == from.sizes.size() ? from.order : row_major;
  return {{sizes, nearest_order(sizes, dims(shape.strides, sizes.size()), expected), true}, possible};
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
