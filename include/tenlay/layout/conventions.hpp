// How PyTorch and ExecuTorch read a dim order from strides. Their three algorithms disagree on size-1 axes, so these
// are for predicting what those tools will say. For a tensor of your own, declare the order.
#pragma once

#include <cstdint>
#include <initializer_list>

#include "tenlay/layout/strides.hpp"

namespace tenlay {

/// Whose algorithm `dim_order_from_strides` follows.
enum class order_convention : std::uint8_t {
  executorch_1_6_export,                      ///< The order that ExecuTorch 1.6 writes into a .pte file.
  executorch_1_5_export,                      ///< The same for cff6f4d, which only sorts the strides.
  executorch_runtime,                         ///< The runtime's own at cff6f4d, in ATen-mode builds.
  pytorch,                                    ///< torch.Tensor.dim_order(), from 2.13 to 2.15.
  executorch_export = executorch_1_6_export,  ///< The latest release's.
};

/// torch.memory_format.
enum class memory_format : std::uint8_t { contiguous, channels_last, channels_last_3d };

inline namespace TENLAY_ISA_KEY {

/// torch.Tensor.is_contiguous(memory_format=format). False if the sizes or strides are malformed.
///
/// An empty tensor always passes the contiguous test, but is not excused from the other two.
constexpr bool is_contiguous(const dims& sizes, const dims& strides,
                             memory_format format = memory_format::contiguous) noexcept {
  if (!detail::check_strides(sizes, strides).ok()) return false;
  const int rank = sizes.size();
  if (format == memory_format::contiguous) return detail::check_dense_in(sizes, strides, contiguous_order(rank)).ok();
  if (rank != (format == memory_format::channels_last ? 4 : 5)) return false;

  const dims order = channels_last_order(rank);
  std::int64_t expected = 1;
  for (int i = rank - 1; i >= 0; --i) {
    if (sizes[order[i]] != 1 && strides[order[i]] != expected) return false;
    expected *= sizes[order[i]];
  }
  return true;
}

}  // namespace TENLAY_ISA_KEY

namespace detail {
inline namespace TENLAY_ISA_KEY {

constexpr void exchange(dims& values, int i, int j) noexcept {
  const std::int64_t held = values[i];
  values[i] = values[j];
  values[j] = held;
}

/// The runtime's quicksort of positions [low, high]. It is not stable, and its ties are part of the answer.
constexpr void quicksort_by_stride(dims& order, const dims& strides, int low, int high) noexcept {
  if (low >= high) return;
  const std::int64_t pivot = strides[order[high]];
  int split = low;
  for (int i = low; i <= high; ++i) {
    if (strides[order[i]] >= pivot) exchange(order, i, split++);
  }
  quicksort_by_stride(order, strides, low, split - 2);
  quicksort_by_stride(order, strides, split, high);
}

/// Unless `order` is contiguous, channels-last wins if the strides are exactly those that PyTorch gives that format.
constexpr dims preferring_channels_last(const dims& order, const dims& sizes, const dims& strides) noexcept {
  const int rank = sizes.size();
  if ((rank != 4 && rank != 5) || order == contiguous_order(rank)) return order;
  const dims channels_last = channels_last_order(rank);
  std::int64_t expected = 1;
  for (int i = rank - 1; i >= 0; --i) {
    if (strides[channels_last[i]] != expected) return order;
    expected = saturating_product(expected, sizes[channels_last[i]]);
  }
  return channels_last;
}

struct pytorch_guess {
  dims order;
  bool undecided;  // Two neighbours in the order could not be compared.
};

/// 1 if axis `a` is outside axis `b`, -1 if it is inside, and 0 if PyTorch cannot tell.
constexpr int pytorch_compare(const dims& sizes, const dims& strides, std::int64_t a, std::int64_t b) noexcept {
  if (strides[a] == 0 || strides[b] == 0) return 0;
  if (strides[a] != strides[b]) return strides[a] > strides[b] ? 1 : -1;
  return sizes[a] > sizes[b] ? 1 : 0;
}

constexpr pytorch_guess guess_as_pytorch(const dims& sizes, const dims& strides) noexcept {
  const int rank = sizes.size();
  const bool row_major = is_contiguous(sizes, strides);
  const bool channels_innermost = is_contiguous(sizes, strides, memory_format::channels_last);
  if (rank <= 1 || (row_major && !channels_innermost)) return {contiguous_order(rank), false};
  if (channels_innermost && !row_major) return {channels_last_order(rank), false};

  // An insertion sort, from the innermost place outward, that steps over what it cannot compare.
  pytorch_guess guess{contiguous_order(rank), false};
  for (int i = rank - 2; i >= 0; --i) {
    for (int moving = i, inner = i + 1; inner < rank; ++inner) {
      const int comparison = pytorch_compare(sizes, strides, guess.order[inner], guess.order[moving]);
      if (comparison < 0) break;
      if (comparison == 0) continue;
      exchange(guess.order, inner, moving);
      moving = inner;
    }
  }
  for (int i = 1; i < rank; ++i) {
    guess.undecided = guess.undecided || pytorch_compare(sizes, strides, guess.order[i], guess.order[i - 1]) != -1;
  }
  return guess;
}

}  // namespace TENLAY_ISA_KEY
}  // namespace detail

inline namespace TENLAY_ISA_KEY {

/// The order that the named tool reports. Like the tool, it does not notice gaps or overlap.
/// @return `errc::layout_mismatch` for a stride of 0 under an export, which refuses one.
constexpr result<dims> dim_order_from_strides(const dims& sizes, const dims& strides, order_convention tool) noexcept {
  TENLAY_TRY(detail::check_strides(sizes, strides));
  dims order = contiguous_order(sizes.size());
  switch (tool) {
    case order_convention::pytorch: return detail::guess_as_pytorch(sizes, strides).order;
    case order_convention::executorch_runtime:
      detail::quicksort_by_stride(order, strides, 0, order.size() - 1);
      return order;
    case order_convention::executorch_1_5_export:
    case order_convention::executorch_1_6_export:
      for (int axis = 0; axis < strides.size(); ++axis) {
        if (strides[axis] == 0)
          return status(errc::layout_mismatch, "ExecuTorch cannot export a stride of 0").at_axis(axis);
      }
      order = detail::sorted_by_falling_stride(order, strides);
      return tool == order_convention::executorch_1_6_export ? detail::preferring_channels_last(order, sizes, strides)
                                                             : order;
  }
  return status(errc::invalid_argument, "unknown convention").got(static_cast<int>(tool));
}

/// Whether torch.Tensor.dim_order(ambiguity_check=...) raises: given `formats`, or given True if there are none.
/// True if the sizes or strides are malformed.
constexpr bool pytorch_finds_ambiguous(const dims& sizes, const dims& strides,
                                       std::initializer_list<memory_format> formats = {}) noexcept {
  if (!detail::check_strides(sizes, strides).ok()) return true;
  bool has_ties = false;
  for (int axis = 0; axis < sizes.size(); ++axis) {
    has_ties = has_ties || sizes[axis] == 1 || (axis > 0 && strides[axis] == strides[axis - 1]);
  }
  int matches = 0;
  for (const memory_format format : formats) matches += is_contiguous(sizes, strides, format) ? 1 : 0;
  return (has_ties && matches != 1) || detail::guess_as_pytorch(sizes, strides).undecided;
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay
