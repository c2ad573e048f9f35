// Reading and writing bytes as values, at any alignment and whatever type the bytes have.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "tenlay/core/config.hpp"
#include "tenlay/core/detail/read.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

template <class T>
inline void write(void* to, T value) noexcept {
  std::memcpy(to, &value, sizeof(T));
}

/// Memory that holds values of this type, and is aligned for them.
template <class T, class Byte>
T* bytes_as(Byte* memory) noexcept {
  return static_cast<T*>(static_cast<std::conditional_t<std::is_const_v<Byte>, const void*, void*>>(memory));
}

inline void copy_bytes(void* to, const void* from, index_t count) noexcept {
  std::memcpy(to, from, static_cast<std::size_t>(count));
}

/// The two sides may overlap. A small core's C library would then go a byte at a time.
inline void move_bytes(std::byte* to, const std::byte* from, index_t count) noexcept {
  if constexpr (!small_core) return static_cast<void>(std::memmove(to, from, static_cast<std::size_t>(count)));
  using piece = std::uint8_t __attribute__((vector_size(TENLAY_WITH_MVE ? 16 : 4)));
  constexpr index_t size = sizeof(piece);
  const auto move_four = [&](index_t at) {
    const piece held[] = {read<piece>(from + at), read<piece>(from + at + size), read<piece>(from + at + 2 * size),
                          read<piece>(from + at + 3 * size)};
    TENLAY_UNROLL
    for (index_t i = 0; i < 4; ++i) write(to + at + i * size, held[i]);
  };
  const index_t rest = count % (4 * size);
  if (to < from) {
    for (index_t at = 0; at != count - rest; at += 4 * size) move_four(at);
    for (index_t at = count - rest; at != count; ++at) to[at] = from[at];
  } else {
    for (index_t at = count; at != rest;) move_four(at -= 4 * size);
    for (index_t at = rest; --at >= 0;) to[at] = from[at];
  }
}

inline void fill_bytes(void* to, int value, index_t count) noexcept {
  std::memset(to, value, static_cast<std::size_t>(count));
}

/// Into the cache of this level, 1 or 2. The address may lie past any buffer, which is why it is formed as an integer.
template <int Level>
TENLAY_ALWAYS_INLINE void prefetch(const void* base, index_t offset) noexcept {
  const std::uintptr_t address = reinterpret_cast<std::uintptr_t>(base) + static_cast<std::uintptr_t>(offset);
  __builtin_prefetch(reinterpret_cast<const void*>(address), 0, 4 - Level);  // NOLINT(performance-no-int-to-ptr)
}

/// Copies from Piece to 2 * Piece bytes with two moves that may overlap.
template <int Piece>
inline void copy_ends(void* to, const void* from, index_t count) noexcept {
  std::memcpy(to, from, Piece);
  std::memcpy(static_cast<std::byte*>(to) + count - Piece, static_cast<const std::byte*>(from) + count - Piece, Piece);
}

/// Copies from 1 to 2 * Piece bytes with no call.
template <int Piece>
inline void copy_few_bytes(void* to, const void* from, index_t count) noexcept {
  if constexpr (Piece > 1) {
    if (count < Piece) return copy_few_bytes<Piece / 2>(to, from, count);
  }
  copy_ends<Piece>(to, from, count);
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
