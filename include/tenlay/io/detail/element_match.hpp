// Compares two tensors element by element, by logical index.
#pragma once

#include <cstring>

#include "tenlay/core/detail/floats.hpp"
#include "tenlay/core/detail/read.hpp"
#include "tenlay/layout/any_view.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

template <class T>
double value_as_double(const std::byte* at) noexcept {
  const T value = read<T>(at);
  if constexpr (std::is_arithmetic_v<T>) {
    return static_cast<double>(value);
  } else {
    return static_cast<double>(static_cast<float>(value));
  }
}

/// Of a complex number, the part that lies at `at`.
inline double value_at(const std::byte* at, dtype type) noexcept {
  switch (type) {
    case dtype::u8:
    case dtype::boolean: return value_as_double<std::uint8_t>(at);
    case dtype::i8: return value_as_double<std::int8_t>(at);
    case dtype::u16: return value_as_double<std::uint16_t>(at);
    case dtype::i16: return value_as_double<std::int16_t>(at);
    case dtype::u32: return value_as_double<std::uint32_t>(at);
    case dtype::i32: return value_as_double<std::int32_t>(at);
    case dtype::u64: return value_as_double<std::uint64_t>(at);
    case dtype::i64: return value_as_double<std::int64_t>(at);
    case dtype::f16: return value_as_double<f16>(at);
    case dtype::bf16: return value_as_double<bf16>(at);
    case dtype::f32:
    case dtype::c64: return value_as_double<float>(at);
    default: return value_as_double<double>(at);
  }
}

/// One pair of values. An error that is no number counts as infinite.
struct element_error {
  bool matches = true;
  double actual = 0, expected = 0, error = 0;
};

class element_matcher {
 public:
  element_matcher(dtype type, double rtol, double atol) noexcept : type_(type), rtol_(rtol), atol_(atol) {}

  element_error operator()(const std::byte* actual, const std::byte* expected) const noexcept {
    const index_t bytes = size_of(type_);
    if (std::memcmp(actual, expected, static_cast<std::size_t>(bytes)) == 0) return {};
    const element_error first = match_part(actual, expected);
    if (type_ != dtype::c64 && type_ != dtype::c128) return first;
    const element_error second = match_part(actual + bytes / 2, expected + bytes / 2);
    return !second.matches && (first.matches || second.error > first.error) ? second : first;
  }

 private:
  /// By their bits, so that -ffast-math cannot assume the answers.
  element_error match_part(const std::byte* actual, const std::byte* expected) const noexcept {
    constexpr std::int64_t infinity = std::int64_t{0x7FF} << 52;
    const double a = value_at(actual, type_);
    const double e = value_at(expected, type_);
    if (larger(magnitude_bits(a), magnitude_bits(e)) >= infinity) {
      const bool both_nan = smaller(magnitude_bits(a), magnitude_bits(e)) > infinity;
      return {both_nan || bit_cast<std::uint64_t>(a) == bit_cast<std::uint64_t>(e), a, e, bit_cast<double>(infinity)};
    }
    const bool is_real = (type_ >= dtype::f16 && type_ <= dtype::c128) || type_ == dtype::bf16;
    const double error = magnitude(a - e);
    return {is_real && error <= atol_ + rtol_ * magnitude(a), a, e, error};
  }

  dtype type_;
  double rtol_, atol_;
};

inline const std::byte* address_in(const any_const_view& tensor, const dims& index) noexcept {
  std::int64_t offset = 0;
  for (int axis = 0; axis < tensor.rank(); ++axis) offset += index[axis] * tensor.stride(axis);
  return static_cast<const std::byte*>(tensor.data()) + offset * size_of(tensor.dtype());
}

/// Calls visit(index) in row-major sequence, for as long as it returns true. @pre there are elements.
template <class Visit>
bool every_index(const dims& sizes, Visit visit) noexcept {
  dims index = sizes;
  for (std::int64_t& place : index) place = 0;
  for (int axis = 0; axis >= 0;) {
    if (!visit(index)) return false;
    for (axis = sizes.size() - 1; axis >= 0 && ++index[axis] == sizes[axis]; --axis) index[axis] = 0;
  }
  return true;
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
