// Numbers from text, whatever the program's locale.
#pragma once

#include <charconv>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>

#include "tenlay/core/result.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

inline result<std::int64_t> parse_integer(std::string_view text) noexcept {
  std::int64_t value = 0;
  if (text.size() > 1 && text[0] == '+' && text[1] != '-') text.remove_prefix(1);
  const std::from_chars_result parsed = std::from_chars(text.data(), text.data() + text.size(), value);
  if (parsed.ec == std::errc::result_out_of_range) return status(errc::overflow, "is too large");
  if (parsed.ec != std::errc() || parsed.ptr != text.data() + text.size())
    return status(errc::bad_format, "is not a whole number");
  return value;
}

/// By strtod, since libc++ has no from_chars for floats before version 20. That expects the locale's decimal point.
inline result<double> parse_real(std::string text) {
  constexpr status no_number{errc::bad_format, "is not a number"};
  char half[16] = {};
  const int length = std::snprintf(half, sizeof(half), "%.1f", 0.5);
  const std::string point(half + 1, static_cast<std::size_t>(length - 2));
  if (text.empty() || (point != "." && text.find(point) != std::string::npos)) return no_number;
  if (const std::size_t at = text.find('.'); at != std::string::npos) text.replace(at, 1, point);
  char* end = nullptr;
  const double value = std::strtod(text.c_str(), &end);
  if (end != text.c_str() + text.size()) return no_number;
  return value;
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
