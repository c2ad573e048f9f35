// Values as the C++ that makes them again.
#pragma once

#include <cxxabi.h>

#include <tenlay/ops/quantize.hpp>

#include <cstdlib>
#include <memory>
#include <string>
#include <typeinfo>
#include <unordered_map>
#include <vector>

#include "bench/lab/embed/members.hpp"
#include "support/text.hpp"

namespace lab {

using support::joined;

/// C++ that is to be written as it is.
struct code {
  std::string text;
};

template <class T>
std::string name_of_type() {
  const std::unique_ptr<char, decltype(&std::free)> name(
      abi::__cxa_demangle(typeid(T).name(), nullptr, nullptr, nullptr), std::free);
  return name.get();
}

/// Any bytes stay one string, in printable lines.
std::string string_literal(std::string_view bytes);

/// Exact.
std::string float_literal(double value);

/// The constants of one model, each after those that it refers to.
class definitions {
 public:
  /// @return Its name. One that equals an earlier one is that one. @param array_bytes 0 unless it is an array.
  code define(const std::string& type, const std::string& stem, const std::string& value, std::size_t array_bytes = 0);

  /// On a boundary of 8.
  code define_bytes(const std::string& stem, std::string_view bytes);

  /// A list in braces.
  template <class... Values>
  std::string braced(const Values&... values) {
    return "{" + joined(std::vector<std::string>{source_of(values)...}) + "}";
  }

  /// Of a number, an enumerator, or an array or an aggregate of such.
  template <class T>
  std::string source_of(const T& value) {
    if constexpr (std::is_same_v<T, bool>) {
      return value ? "true" : "false";
    } else if constexpr (std::is_integral_v<T>) {
      return std::to_string(value);
    } else if constexpr (std::is_floating_point_v<T>) {
      return float_literal(static_cast<double>(value)) + (std::is_same_v<T, float> ? "F" : "");
    } else if constexpr (std::is_enum_v<T>) {
      return name_of_type<T>() + braced(static_cast<int>(value));
    } else if constexpr (std::is_array_v<T>) {
      std::vector<std::string> elements;
      for (const auto& element : value) elements.push_back(source_of(element));
      return "{" + joined(elements) + "}";
    } else if constexpr (std::is_empty_v<T>) {
      return "{}";
    } else {
      return with_members(value, [this](const auto&... members) { return this->braced(members...); });
    }
  }
  static std::string source_of(const code& written) { return written.text; }
  std::string source_of(const tenlay::dims& numbers);
  std::string source_of(const tenlay::quantization& constants);

  const std::string& text() const { return text_; }
  /// The bytes of its arrays, which is nearly all of its flash.
  std::int64_t array_bytes() const { return array_bytes_; }
  /// The least TENLAY_MAX_RANK.
  int rank() const { return rank_; }

 private:
  std::string text_;
  std::unordered_map<std::string, std::string> names_;
  std::int64_t array_bytes_ = 0;
  int rank_ = 4;
};

}  // namespace lab
