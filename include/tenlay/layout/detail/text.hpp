// What `format` and `describe` write, as strings.
#pragma once

#include <string>

#include "tenlay/core/status.hpp"
#include "tenlay/layout/describe.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

/// @param format Works as snprintf does.
template <class Format>
std::string formatted(Format format) {
  std::string text(format(nullptr, 0), '\0');
  format(text.data(), text.size() + 1);
  return text;
}

inline std::string text_of(const status& outcome) {
  return formatted([&](char* buffer, std::size_t capacity) { return outcome.format(buffer, capacity); });
}

inline std::string text_of(const dims& numbers) {
  return formatted([&](char* buffer, std::size_t capacity) {
    text_writer out(buffer, capacity);
    write_list(out, numbers);
    return out.length();
  });
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
