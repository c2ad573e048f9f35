// Text files, however an editor or a spreadsheet saved them.
#pragma once

#include <tenlay/core.hpp>
#include <tenlay/io/detail/file.hpp>

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace support {

struct text_line {
  int number;  // From 1.
  std::string text;
};

inline std::string_view trimmed(std::string_view text) noexcept {
  constexpr std::string_view space = " \t\f\v\x1A";
  const std::size_t first = text.find_first_not_of(space);
  if (first == std::string_view::npos) return {};
  return {text.data() + first, text.find_last_not_of(space) - first + 1};
}

inline tenlay::result<std::int64_t> parse_integer(std::string_view text) noexcept {
  std::int64_t value = 0;
  if (text.size() > 1 && text[0] == '+' && text[1] != '-') text.remove_prefix(1);
  const std::from_chars_result parsed = std::from_chars(text.data(), text.data() + text.size(), value);
  if (parsed.ec == std::errc::result_out_of_range) return tenlay::status(tenlay::errc::overflow, "is too large");
  if (parsed.ec != std::errc() || parsed.ptr != text.data() + text.size()) {
    return tenlay::status(tenlay::errc::bad_format, "is not a whole number");
  }
  return value;
}

inline void append_utf8(std::string& text, std::uint32_t code) {
  const unsigned tail = (code >= 0x80 ? 1U : 0U) + (code >= 0x800 ? 1U : 0U) + (code >= 0x10000 ? 1U : 0U);
  const std::uint32_t lead = tail == 0 ? 0 : 0xFF80U >> tail;
  text += static_cast<char>((lead | code >> (6 * tail)) & 0xFFU);
  for (unsigned i = tail; i-- > 0;) text += static_cast<char>(0x80U | (code >> (6 * i) & 0x3FU));
}

/// UTF-16 is known by its byte-order mark, or by the zero beside a first character that is ASCII.
inline std::string as_utf8(const std::string& bytes) {
  const auto byte = [&](std::size_t i) { return std::uint32_t{static_cast<unsigned char>(bytes[i])}; };
  if (bytes.size() < 2) return bytes;
  const bool little = (byte(0) == 0xFF && byte(1) == 0xFE) || (byte(0) != 0 && byte(1) == 0);
  const bool big = (byte(0) == 0xFE && byte(1) == 0xFF) || (byte(0) == 0 && byte(1) != 0);
  if (!little && !big) return bytes;

  const auto unit = [&](std::size_t i) { return little ? byte(i) | byte(i + 1) << 8U : byte(i) << 8U | byte(i + 1); };
  std::string text;
  for (std::size_t i = 0; i + 1 < bytes.size(); i += 2) {
    std::uint32_t code = unit(i);
    if (code >> 10U == 0x36 && i + 3 < bytes.size()) {
      i += 2;
      code = 0x10000 + ((code & 0x3FFU) << 10U | (unit(i) & 0x3FFU));
    }
    append_utf8(text, code);
  }
  return text;
}

/// The lines that are neither blank nor a # comment. Takes UTF-8 or UTF-16, a byte-order mark and any line ending.
inline tenlay::result<std::vector<text_line>> read_text_lines(const char* path) {
  constexpr std::size_t longest_file = std::size_t{16} << 20U;
  tenlay::detail::input_file file;
  TENLAY_TRY(file.open(path));
  std::string bytes;
  char piece[4096];
  while (const std::size_t got = file.read(piece, sizeof(piece))) {
    bytes.append(piece, got);
    if (bytes.size() > longest_file)
      return tenlay::status(tenlay::errc::unsupported, "a text file may be at most 16 MiB");
  }
  TENLAY_TRY(file.failure());

  std::string text = as_utf8(bytes);
  if (text.find('\0') != std::string::npos) return tenlay::status(tenlay::errc::bad_format, "this is not a text file");
  if (text.rfind("\xEF\xBB\xBF", 0) == 0) text.erase(0, 3);

  std::vector<text_line> lines;
  int number = 1;
  for (std::size_t start = 0; start < text.size(); ++number) {
    const std::size_t end = std::min(text.find_first_of("\r\n", start), text.size());
    const std::string_view line(text.data() + start, end - start);
    // A spreadsheet puts quotes around a comment that has a comma.
    const std::size_t first = line.find_first_not_of(" \t\"");
    if (!trimmed(line).empty() && (first == std::string_view::npos || line[first] != '#')) {
      lines.push_back({number, std::string(line)});
    }
    start = end + (text.compare(end, 2, "\r\n") == 0 ? 2 : 1);
  }
  return lines;
}

}  // namespace support
