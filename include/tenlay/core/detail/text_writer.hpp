#pragma once

#include <cstdint>
#include <string_view>

#include "tenlay/core/config.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

/// Writes text into a caller's buffer as snprintf does: cut to fit, always terminated, and counted in full.
class text_writer {
 public:
  constexpr text_writer(char* buffer, std::size_t capacity) noexcept
      : buffer_(buffer), capacity_(buffer == nullptr ? 0 : capacity) {
    if (capacity_ > 0) buffer_[0] = '\0';
  }

  constexpr text_writer& operator<<(std::string_view text) noexcept {
    for (const char letter : text) put(letter);
    return *this;
  }

  constexpr text_writer& operator<<(std::int64_t number) noexcept {
    if (number < 0) put('-');
    const auto bits = static_cast<std::uint64_t>(number);
    const std::uint64_t digits = number < 0 ? 0 - bits : bits;
    std::uint64_t place = 1;
    while (digits / place >= 10) place *= 10;
    for (; place > 0; place /= 10) put(static_cast<char>('0' + digits / place % 10));
    return *this;
  }

  constexpr std::size_t length() const noexcept { return length_; }

 private:
  constexpr void put(char letter) noexcept {
    if (length_ + 1 < capacity_) {
      buffer_[length_] = letter;
      buffer_[length_ + 1] = '\0';
    }
    ++length_;
  }

  char* buffer_;
  std::size_t capacity_;
  std::size_t length_ = 0;
};

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
