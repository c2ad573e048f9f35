#pragma once

#include <cstdint>
#include <string_view>
#include <type_traits>

#include "tenlay/core/bf16.hpp"
#include "tenlay/core/f16.hpp"

namespace tenlay {

/// Element types. The values are the ScalarType codes of PyTorch and ExecuTorch, so a cast converts between them.
enum class dtype : std::uint8_t {
  u8 = 0,
  i8 = 1,
  i16 = 2,
  i32 = 3,
  i64 = 4,
  f16 = 5,
  f32 = 6,
  f64 = 7,
  c64 = 9,
  c128 = 10,
  boolean = 11,
  bf16 = 15,
  u16 = 27,
  u32 = 28,
  u64 = 29,
};

inline namespace TENLAY_ISA_KEY {

/// Bytes in one element, or 0 for a value that names no dtype.
constexpr index_t size_of(dtype type) noexcept {
  switch (type) {
    case dtype::u8:
    case dtype::i8:
    case dtype::boolean: return 1;
    case dtype::u16:
    case dtype::i16:
    case dtype::f16:
    case dtype::bf16: return 2;
    case dtype::u32:
    case dtype::i32:
    case dtype::f32: return 4;
    case dtype::u64:
    case dtype::i64:
    case dtype::f64:
    case dtype::c64: return 8;
    case dtype::c128: return 16;
  }
  return 0;
}

/// The alignment that the data of a view must have: that of the element, or of a complex number's parts.
constexpr index_t alignment_of(dtype type) noexcept {
  if (type == dtype::c64) return alignof(float);
  return size_of(type) >= 8 ? index_t{alignof(double)} : size_of(type);
}

constexpr std::string_view name_of(dtype type) noexcept {
  switch (type) {
    case dtype::u8: return "u8";
    case dtype::i8: return "i8";
    case dtype::i16: return "i16";
    case dtype::i32: return "i32";
    case dtype::i64: return "i64";
    case dtype::f16: return "f16";
    case dtype::f32: return "f32";
    case dtype::f64: return "f64";
    case dtype::c64: return "c64";
    case dtype::c128: return "c128";
    case dtype::boolean: return "bool";
    case dtype::bf16: return "bf16";
    case dtype::u16: return "u16";
    case dtype::u32: return "u32";
    case dtype::u64: return "u64";
  }
  return "unknown";
}

}  // namespace TENLAY_ISA_KEY

namespace detail {
inline namespace TENLAY_ISA_KEY {

constexpr bool is_narrow_float(dtype type) noexcept {
  return type == dtype::f32 || type == dtype::bf16 || type == dtype::f16;
}

}  // namespace TENLAY_ISA_KEY
}  // namespace detail

/// What a specialisation of `dtype_traits` derives from.
template <dtype Type>
using dtype_constant = std::integral_constant<dtype, Type>;

/// Maps an element type to its dtype. Specialise it to pass views of a runtime's own half or complex type.
template <class T, class = void>
struct dtype_traits {};
/// @cond SPECIALISATIONS

template <class T>
struct dtype_traits<T, std::enable_if_t<std::is_integral_v<T> && std::is_signed_v<T> && sizeof(T) <= 8>>
    : dtype_constant<sizeof(T) == 1   ? dtype::i8
                     : sizeof(T) == 2 ? dtype::i16
                     : sizeof(T) == 4 ? dtype::i32
                                      : dtype::i64> {};

template <class T>
struct dtype_traits<T, std::enable_if_t<std::is_unsigned_v<T> && !std::is_same_v<T, bool> && sizeof(T) <= 8>>
    : dtype_constant<sizeof(T) == 1   ? dtype::u8
                     : sizeof(T) == 2 ? dtype::u16
                     : sizeof(T) == 4 ? dtype::u32
                                      : dtype::u64> {};

template <>
struct dtype_traits<bool> : dtype_constant<dtype::boolean> {};
template <>
struct dtype_traits<bf16> : dtype_constant<dtype::bf16> {};
template <>
struct dtype_traits<f16> : dtype_constant<dtype::f16> {};
template <>
struct dtype_traits<float> : dtype_constant<dtype::f32> {};
template <>
struct dtype_traits<double> : dtype_constant<dtype::f64> {};
/// @endcond

/// Defined for the integers, bool, float, double, `bf16` and `f16`, const or not.
template <class T>
inline constexpr dtype dtype_of = dtype_traits<std::remove_cv_t<T>>::value;

}  // namespace tenlay
