#include "bench/lab/embed/source_text.hpp"

#include <algorithm>
#include <sstream>
#include <stdexcept>

namespace lab {

std::string string_literal(std::string_view bytes) {
  std::string text = "\"";
  std::size_t in_line = 0;
  for (const char letter : bytes) {
    if (in_line++ == 28) text += "\"\n    \"", in_line = 1;
    const auto byte = static_cast<unsigned char>(letter);
    if ((byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z') || (byte >= '0' && byte <= '9') || byte == '_') {
      text += letter;
    } else {
      text += {'\\', static_cast<char>('0' + byte / 64), static_cast<char>('0' + byte / 8 % 8),
               static_cast<char>('0' + byte % 8)};
    }
  }
  return text + '"';
}

std::string float_literal(double value) {
  std::ostringstream text;
  text << std::hexfloat << value;
  return text.str();
}

code definitions::define(const std::string& type, const std::string& stem, const std::string& value,
                         std::size_t array_bytes) {
  const std::string rest = (array_bytes == 0 ? " = " : "[] = ") + value;
  const auto [known, is_new] = names_.emplace(type + rest, stem + "_" + std::to_string(names_.size()));
  if (is_new) {
    text_ += std::string(value[0] == '"' ? "alignas(8) " : "") + "inline constexpr " + type + " " + known->second +
             rest + ";\n";
    array_bytes_ += static_cast<std::int64_t>(array_bytes);
  }
  return {known->second};
}

// A string compiles many times faster than a list of numbers.
code definitions::define_bytes(const std::string& stem, std::string_view bytes) {
  return define("std::int8_t", stem, string_literal(bytes), bytes.size() + 1);
}

std::string definitions::source_of(const tenlay::dims& numbers) {
  rank_ = std::max(rank_, numbers.size());
  return "tenlay::dims{" + joined(numbers) + "}";
}

std::string definitions::source_of(const tenlay::quantization& constants) {
  if (constants.has_axis) throw std::runtime_error("a tensor with a scale for each channel cannot be embedded");
  return "tenlay::quantization::per_tensor(" + source_of(constants.scale) + ", " + source_of(constants.zero_point) +
         ").within(" + source_of(constants.low) + ", " + source_of(constants.high) + ")" +
         (constants.divides ? ".as_tflite()" : "");
}

}  // namespace lab
