// Whether every element of a run-time view has an address.
#pragma once

#include <cstdint>

#include "tenlay/core/detail/size_checks.hpp"
#include "tenlay/core/dtype.hpp"

namespace tenlay::detail {

/// The bytes that a view spans, counted from its data pointer.
struct footprint {
  index_t begin, end;
};

inline namespace TENLAY_ISA_KEY {

inline bool is_aligned(const void* data, dtype type) noexcept {
  return (reinterpret_cast<std::uintptr_t>(data) & static_cast<std::uintptr_t>(alignment_of(type) - 1)) == 0;
}

/// The usual case in one pass: true if the view is sound and not empty. Otherwise `check_addressable` has the answer.
inline bool measure(const void* data, dtype type, const dims& sizes, const dims& strides, footprint& span) noexcept {
  const index_t element = size_of(type);
  const int rank = sizes.size();
  bool bad = element == 0 || data == nullptr || !sizes.valid();
  index_t bytes = element;
  index_t below = 0;
  index_t above = 1;
  for (int axis = 0; axis < rank; ++axis) {
    if (sizes[axis] == 1) continue;
    if (sizes[axis] < 1) return false;
    index_t reach = 0;
    bad |= __builtin_mul_overflow(bytes, sizes[axis], &bytes);
    bad |= __builtin_mul_overflow(strides[axis], sizes[axis] - 1, &reach);
    bad |= reach < 0 ? __builtin_sub_overflow(below, reach, &below) : __builtin_add_overflow(above, reach, &above);
  }
  if (bad || ((checked(below) + above) * element).overflowed()) return false;
  span = {-below * element, above * element};
  return is_aligned(data, type);
}

/// For a view that `measure` did not pass: it is empty, or this names its fault.
TENLAY_SELDOM inline status check_unmeasured(const void* data, dtype type, const dims& sizes) noexcept {
  TENLAY_TRY(check_known_dtype(type));
  if (data == nullptr && sizes.empty()) return {errc::null_pointer, "the data pointer is null"};
  TENLAY_TRY(check_sizes(sizes));
  if (has_no_elements(sizes)) return {};

  checked bytes = size_of(type);
  for (const std::int64_t size : sizes) bytes *= size;
  if (bytes.overflowed()) return {errc::overflow, "the byte count overflows"};
  if (data == nullptr) return {errc::null_pointer, "the data pointer is null"};
  if (!is_aligned(data, type)) {
    return status(errc::misaligned, "the data is not aligned for its dtype").expecting(alignment_of(type));
  }
  return {errc::overflow, "the strides reach past the address space"};
}

/// Checks that every element of such a view has an address, and that byte offsets between them fit `index_t`.
TENLAY_COMPACT inline status check_addressable(const void* data, dtype type, const dims& sizes,
                                               const dims& strides) noexcept {
  footprint span{};
  return measure(data, type, sizes, strides, span) ? status() : check_unmeasured(data, type, sizes);
}

}  // namespace TENLAY_ISA_KEY

}  // namespace tenlay::detail
