// Reading bytes as a value, at any alignment and whatever type the bytes have.
#pragma once

#include <cstring>

#include "tenlay/core/config.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

template <class T>
inline T read(const void* from) noexcept {
  T value;
  std::memcpy(static_cast<void*>(&value), from, sizeof(T));
  return value;
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
