// C++ casts between any two real dtypes, with a defined result where C++ has none.
#pragma once

#include <cstdint>
#include <type_traits>

#include "tenlay/core/detail/floats.hpp"
#include "tenlay/core/detail/unaligned.hpp"
#include "tenlay/core/dtype.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace scalar {

/// Toward zero. NaN gives 0, and what is out of range the nearest end of it.
template <class Integer>
Integer truncated(double value) noexcept {
  constexpr auto highest =
      static_cast<Integer>(static_cast<std::make_unsigned_t<Integer>>(-1) >> (std::is_signed_v<Integer> ? 1 : 0));
  constexpr auto lowest = static_cast<Integer>(~highest);
  if (is_nan(value)) return 0;
  if (value >= static_cast<double>(highest)) return highest;
  return value <= static_cast<double>(lowest) ? lowest : static_cast<Integer>(value);
}

/// The 16-bit floats go by way of float, as they do in PyTorch.
template <class To, class From>
To cast(From value) noexcept {
  if constexpr (std::is_class_v<From>) {
    return cast<To>(static_cast<float>(value));
  } else if constexpr (std::is_class_v<To>) {
    return To(static_cast<float>(value));
  } else if constexpr (std::is_floating_point_v<From> && std::is_same_v<To, bool>) {
    return magnitude_bits(value) != 0;
  } else if constexpr (std::is_floating_point_v<From> && std::is_integral_v<To>) {
    return truncated<To>(static_cast<double>(value));
  } else {
    return static_cast<To>(value);
  }
}

/// Calls visit(T()) for the C++ type of a real dtype.
template <class Visit>
void with_type(dtype type, Visit visit) noexcept {
  switch (type) {
    case dtype::boolean: return visit(bool{});
    case dtype::u8: return visit(std::uint8_t{});
    case dtype::i8: return visit(std::int8_t{});
    case dtype::u16: return visit(std::uint16_t{});
    case dtype::i16: return visit(std::int16_t{});
    case dtype::u32: return visit(std::uint32_t{});
    case dtype::i32: return visit(std::int32_t{});
    case dtype::u64: return visit(std::uint64_t{});
    case dtype::i64: return visit(std::int64_t{});
    case dtype::f16: return visit(f16{});
    case dtype::bf16: return visit(bf16{});
    case dtype::f32: return visit(float{});
    default: return visit(double{});
  }
}

/// Any byte but 0 is true, so that bytes from a file cannot make an invalid bool.
template <class T>
T load(const std::byte* from) noexcept {
  if constexpr (std::is_same_v<T, bool>) {
    return *from != std::byte{0};
  } else {
    return read<T>(from);
  }
}

/// A loop of a constant length over buffers that cannot overlap is vectorised even at -O2.
template <class To, class From>
TENLAY_NOINLINE void cast_values(const std::byte* __restrict src, std::byte* __restrict dst, index_t count) noexcept {
  constexpr auto from = index_t{sizeof(From)};
  constexpr auto to = index_t{sizeof(To)};
  for (; count >= 32; count -= 32, src += 32 * from, dst += 32 * to) {
    for (index_t i = 0; i < 32; ++i) write(dst + i * to, cast<To>(load<From>(src + i * from)));
  }
  for (index_t i = 0; i < count; ++i) write(dst + i * to, cast<To>(load<From>(src + i * from)));
}

/// Goes through `Wide`, which holds every source value, so that there is no loop for each pair of dtypes.
template <class Wide>
void cast_through(dtype from, dtype to, const std::byte* src, std::byte* dst, index_t count) noexcept {
  constexpr index_t cast_step = small_core ? 32 : 256;
  alignas(Wide) std::byte buffer[cast_step * sizeof(Wide)];
  for (index_t done = 0; done < count; done += cast_step) {
    const index_t length = smaller(cast_step, count - done);
    const std::byte* wide = src + done * size_of(from);
    with_type(from, [&](auto tag) {
      using T = decltype(tag);
      if constexpr (std::is_integral_v<T> == std::is_integral_v<Wide> && sizeof(T) <= sizeof(Wide) &&
                    !std::is_same_v<T, Wide>) {
        cast_values<Wide, T>(wide, buffer, length);
        wide = buffer;
      }
    });
    with_type(to, [&](auto tag) { cast_values<decltype(tag), Wide>(wide, dst + done * size_of(to), length); });
  }
}

/// @pre neither dtype is complex.
inline void cast_run(dtype from, dtype to, const std::byte* src, std::byte* dst, index_t count) noexcept {
  switch (from) {
    case dtype::f16:
    case dtype::bf16:
    case dtype::f32:
    case dtype::f64: return cast_through<double>(from, to, src, dst, count);
    case dtype::u64: return cast_through<std::uint64_t>(from, to, src, dst, count);
    case dtype::u32:
    case dtype::i64: return cast_through<std::int64_t>(from, to, src, dst, count);
    default: return cast_through<std::int32_t>(from, to, src, dst, count);
  }
}

}  // namespace scalar
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
