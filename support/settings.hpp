// NAME=VALUE words, from a command line or a line of a file.
#pragma once

#include <tenlay/core.hpp>

#include <algorithm>
#include <cstdlib>
#include <initializer_list>
#include <map>
#include <optional>
#include <set>
#include <stdexcept>
#include <string>
#include <string_view>

#include "support/must.hpp"
#include "support/text.hpp"

namespace support {

/// Empty unless the whole word is a number.
inline std::optional<double> parse_real(const std::string& word) {
  char* end = nullptr;
  const double value = std::strtod(word.c_str(), &end);
  if (word.empty() || *end != '\0') return std::nullopt;
  return value;
}

/// Each function throws an error that names the setting.
class settings {
 public:
  template <class Words>
  settings(Words begin, Words end) {
    for (; begin != end; ++begin) {
      const std::string& word = *begin;
      const std::size_t equals = word.find('=');
      if (equals == std::string::npos) throw std::runtime_error("'" + word + "' is not of the form NAME=VALUE");
      const std::string name = word.substr(0, equals);
      if (!values_.emplace(name, word.substr(equals + 1)).second)
        throw std::runtime_error("'" + name + "' is set twice");
    }
  }

  bool has(const std::string& name) {
    known_.insert(name);
    return values_.count(name) != 0;
  }

  /// Numbers between commas.
  tenlay::dims list(const std::string& name) {
    std::string_view rest = text(name);
    tenlay::dims numbers;
    for (bool more = !rest.empty(); more;) {
      const std::size_t comma = rest.find(',');
      const std::string_view number = trimmed(rest.substr(0, comma));
      numbers.push_back(must(parse_integer(number), name + ": '" + std::string(number) + "'"));
      more = comma != std::string_view::npos;
      rest.remove_prefix(more ? comma + 1 : 0);
    }
    must(numbers.check(), name);
    return numbers;
  }

  std::int64_t number(const std::string& name, std::int64_t otherwise) { return has(name) ? number(name) : otherwise; }

  double real(const std::string& name, double otherwise) {
    if (!has(name)) return otherwise;
    if (const std::optional<double> value = parse_real(text(name))) return *value;
    throw std::runtime_error(name + ": '" + text(name) + "' is not a number");
  }

  std::int64_t number(const std::string& name) {
    return must(parse_integer(text(name)), name + ": '" + text(name) + "'");
  }

  /// Height and width, or one number for both.
  tenlay::size2d pair(const std::string& name) {
    const tenlay::dims numbers = list(name);
    if (numbers.empty() || numbers.size() > 2) throw std::runtime_error(name + ": needs one or two numbers");
    return {tenlay::detail::saturated<tenlay::index_t>(numbers[0]),
            tenlay::detail::saturated<tenlay::index_t>(numbers[numbers.size() - 1])};
  }

  tenlay::size2d pair(const std::string& name, tenlay::size2d otherwise) { return has(name) ? pair(name) : otherwise; }

  /// The place of a setting's value among some choices, of which the first is the default.
  template <class Choice, class Names>
  Choice position_in(const std::string& name, const Names& choices) {
    if (!has(name)) return Choice{};
    const auto found = std::find(std::begin(choices), std::end(choices), text(name));
    if (found != std::end(choices)) return static_cast<Choice>(found - std::begin(choices));
    std::string all;
    for (const std::string_view option : choices) all += " " + std::string(option);
    throw std::runtime_error(name + ": '" + text(name) + "' is not one of:" + all);
  }

  template <class Choice>
  Choice position(const std::string& name, std::initializer_list<std::string_view> choices) {
    return position_in<Choice>(name, choices);
  }

  std::string_view choice(const std::string& name, std::initializer_list<std::string_view> choices) {
    return choices.begin()[position<int>(name, choices)];
  }

  bool flag(const std::string& name) { return choice(name, {"no", "yes"}) == "yes"; }

  tenlay::dtype type(const std::string& name, tenlay::dtype otherwise) { return has(name) ? type(name) : otherwise; }

  tenlay::dtype type(const std::string& name) {
    std::string all;
    for (int code = 0; code <= UINT8_MAX; ++code) {
      const auto candidate = static_cast<tenlay::dtype>(code);
      if (tenlay::size_of(candidate) == 0) continue;
      if (tenlay::name_of(candidate) == text(name)) return candidate;
      all += " " + std::string(tenlay::name_of(candidate));
    }
    throw std::runtime_error(name + ": '" + text(name) + "' is not one of:" + all);
  }

  /// Refuses any setting that nothing asked for.
  void finish() const {
    std::string all;
    for (const std::string& name : known_) all += " " + name;
    for (const auto& setting : values_) {
      if (known_.count(setting.first) == 0)
        throw std::runtime_error("unknown setting '" + setting.first +
                                 "'; this operator has:" + (all.empty() ? " none" : all));
    }
  }

 private:
  const std::string& text(const std::string& name) {
    if (!has(name)) throw std::runtime_error("the setting '" + name + "' is missing");
    return values_.at(name);
  }

  std::map<std::string, std::string> values_;
  std::set<std::string> known_;
};

}  // namespace support
