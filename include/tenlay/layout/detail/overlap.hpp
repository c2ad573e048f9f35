// Cheap proofs that views share no memory. Each may answer "perhaps" where the exact answer would take a search.
// All take views that passed `check` and are not empty.
#pragma once

#include <cstdint>

#include "tenlay/layout/any_view.hpp"

namespace tenlay::detail {

/// The addresses [begin, end).
struct byte_range {
  std::uintptr_t begin;
  std::uintptr_t end;
};

inline namespace TENLAY_ISA_KEY {

inline std::uintptr_t address_of(const void* data) noexcept { return reinterpret_cast<std::uintptr_t>(data); }

inline byte_range range_of(const void* data, std::size_t size) noexcept {
  return {address_of(data), address_of(data) + size};
}

inline byte_range range_of(const void* data, footprint span) noexcept {
  return {address_of(data) + static_cast<std::uintptr_t>(span.begin),
          address_of(data) + static_cast<std::uintptr_t>(span.end)};
}

constexpr bool intersect(byte_range a, byte_range b) noexcept { return a.begin < b.end && b.begin < a.end; }

/// The bytes that a tensor spans. With a `period`, axes whose byte stride is a multiple of it are left out.
TENLAY_ONE_COPY inline byte_range range_of(const void* data, dtype type, const dims& sizes, const dims& strides,
                                           index_t period) noexcept {
  const index_t element = size_of(type);
  byte_range range = range_of(data, static_cast<std::size_t>(element));
  for (int axis = 0; axis < sizes.size(); ++axis) {
    const auto last = static_cast<index_t>(sizes[axis]) - 1;
    if (last == 0) continue;
    const index_t stride = static_cast<index_t>(strides[axis]) * element;
    if (period != 0 && stride % period == 0) continue;
    (stride < 0 ? range.begin : range.end) += static_cast<std::uintptr_t>(stride * last);
  }
  return range;
}

template <class Void>
TENLAY_ONE_COPY byte_range range_of(const basic_any_view<Void>& tensor, index_t period = 0) noexcept {
  return range_of(tensor.data(), tensor.dtype(), tensor.sizes(), tensor.strides(), period);
}

/// Whether every index has the same address in both. @pre their sizes and dtypes agree.
inline bool same_elements(const any_const_view& source, const any_view& destination) noexcept {
  if (source.data() != destination.data()) return false;
  for (int axis = 0; axis < source.rank(); ++axis) {
    if (source.size(axis) != 1 && source.stride(axis) != destination.stride(axis)) return false;
  }
  return true;
}

/// False if each axis steps over all that the axes of smaller stride span.
TENLAY_COMPACT inline bool may_overlap_itself(const any_view& tensor) noexcept {
  if (tensor.has_dim_order()) return false;
  for (int axis = 0; axis < tensor.rank(); ++axis) {
    if (tensor.size(axis) == 1) continue;
    const index_t stride = magnitude(tensor.stride(axis));
    index_t inner_span = 0;
    for (int other = 0; other < tensor.rank(); ++other) {
      if (other == axis || tensor.size(other) == 1 || magnitude(tensor.stride(other)) > stride) continue;
      inner_span += magnitude(tensor.stride(other)) * (tensor.size(other) - 1);
    }
    if (stride <= inner_span) return true;
  }
  return false;
}

/// Whether the two keep to separate parts of every `period` bytes, as two channel slices of one image do.
inline bool interleave_with_period(const any_const_view& a, const any_view& b, index_t period) noexcept {
  const byte_range first = range_of(a, period);
  const byte_range second = range_of(b, period);
  const auto length = static_cast<std::uintptr_t>(period);
  const std::uintptr_t distance = (second.begin % length + length - first.begin % length) % length;
  return first.end - first.begin <= distance && distance + (second.end - second.begin) <= length;
}

TENLAY_COMPACT inline bool may_overlap(const any_const_view& a, const any_view& b) noexcept {
  if (!intersect(range_of(a), range_of(b))) return false;
  const auto separated_by_a_stride_of = [&](const auto& tensor) {
    for (int axis = 0; axis < tensor.rank(); ++axis) {
      if (tensor.size(axis) == 1 || tensor.stride(axis) == 0) continue;
      if (interleave_with_period(a, b, magnitude(tensor.stride(axis)) * size_of(tensor.dtype()))) return true;
    }
    return false;
  };
  return !separated_by_a_stride_of(a) && !separated_by_a_stride_of(b);
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
