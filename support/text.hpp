// Lines, words and numbers, however an editor or a spreadsheet saved them.
#pragma once

#include <tenlay/core.hpp>
#include <tenlay/io/detail/file.hpp>
#include <tenlay/io/detail/numerals.hpp>

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "support/must.hpp"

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

/// ASCII letters only, so that UTF-8 stays whole.
inline std::string lower_case(std::string text) {
  for (char& letter : text) letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
  return text;
}

/// A name from a binary file may hold control characters, which would steer a terminal.
inline std::string printable(std::string_view name) {
  std::string text(name);
  for (char& letter : text) letter = static_cast<unsigned char>(letter) < ' ' || letter == '\x7F' ? '?' : letter;
  return text;
}

inline std::string replaced(std::string_view text, std::string_view part, std::string_view replacement) {
  std::string changed;
  for (std::size_t at = 0; (at = text.find(part)) != std::string_view::npos; text.remove_prefix(at + part.size()))
    changed.append(text.substr(0, at)).append(replacement);
  return changed.append(text);
}

/// Of texts, or of whole numbers.
template <class List>
std::string joined(const List& parts, std::string_view separator = ", ") {
  std::string text;
  std::string_view before;
  for (const auto& part : parts) {
    text += std::exchange(before, separator);
    if constexpr (std::is_integral_v<std::decay_t<decltype(part)>>) {
      text += std::to_string(part);
    } else {
      text += part;
    }
  }
  return text;
}

using tenlay::detail::parse_integer;
using tenlay::detail::parse_real;

/// A text file as it is stored. `read_text` also decodes it, but needs a library that is built only for the host.
inline std::string read_bytes(const std::string& path) {
  constexpr std::size_t longest_file = std::size_t{16} << 20U;
  tenlay::detail::input_file file;
  must(file.open(path.c_str()), path);
  std::string bytes;
  char piece[4096];
  while (const std::size_t got = file.read(piece, sizeof(piece))) {
    bytes.append(piece, got);
    if (bytes.size() > longest_file) throw std::runtime_error(path + ": a text file may be at most 16 MiB");
  }
  must(file.failure(), path);
  return bytes;
}

/// The lines of UTF-8 that are neither blank nor a # comment, with plain spaces for no-break ones. Takes a byte-order
/// mark and any line ending.
/// @param source Names the text in an error.
inline std::vector<text_line> lines_of(std::string text, const std::string& source) {
  if (text.find('\0') != std::string::npos)
    throw std::runtime_error(source + ": this is not a text file in UTF-8, or in UTF-16 with a byte-order mark");
  if (text.rfind("\xEF\xBB\xBF", 0) == 0) text.erase(0, 3);
  for (const char* const no_break_space : {"\xC2\xA0", "\xE2\x80\xAF"}) text = replaced(text, no_break_space, " ");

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
