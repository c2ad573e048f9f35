// NAME=VALUE words, from a line of a network or from a command line.
#pragma once

#include <algorithm>
#include <initializer_list>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "tenlay/core/dims.hpp"
#include "tenlay/core/params.hpp"
#include "tenlay/io/detail/numerals.hpp"
#include "tenlay/layout/detail/text.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

/// It keeps the first refusal, which can quote the text as no status can. What is read after that is harmless, and
/// means nothing.
class settings {
 public:
  explicit settings(const std::vector<std::string>& words) {
    for (const std::string& next : words) {
      const std::size_t equals = next.find('=');
      if (equals == std::string::npos) {
        refuse("'" + next + "' is not of the form NAME=VALUE");
      } else if (!values_.emplace(next.substr(0, equals), next.substr(equals + 1)).second) {
        refuse("'" + next.substr(0, equals) + "' is set twice");
      }
    }
  }

  bool ok() const noexcept { return refusal_.empty(); }
  const std::string& refusal() const noexcept { return refusal_; }

  void refuse(const std::string& cause) {
    if (ok()) refusal_ = cause;
  }

  /// @param subject Goes before the message of a failure.
  void check(const status& outcome, const std::string& subject = "") {
    if (!outcome.ok()) refuse((subject.empty() ? "" : subject + ": ") + text_of(outcome));
  }

  template <class T>
  T take(result<T> outcome, const std::string& subject = "") {
    check(outcome.status(), subject);
    return *std::move(outcome);
  }

  bool has(const std::string& name) {
    known_.insert(name);
    return values_.count(name) != 0;
  }

  std::string text(const std::string& name) {
    if (has(name)) return values_[name];
    refuse("the setting '" + name + "' is missing");
    return {};
  }

  /// Numbers between commas.
  dims list(const std::string& name) {
    const std::string all = text(name);
    dims numbers;
    for (std::size_t start = 0, end = 0; !all.empty() && start <= all.size() && ok(); start = end + 1) {
      end = smaller(all.find(',', start), all.size());
      std::string part = all.substr(start, end - start);
      part.erase(0, part.find_first_not_of(" \t")).erase(part.find_last_not_of(" \t") + 1);
      numbers.push_back(integer_in(name, part));
    }
    check(numbers.check(), name);
    return numbers;
  }

  std::int64_t number(const std::string& name) { return integer_in(name, text(name)); }
  std::int64_t number(const std::string& name, std::int64_t otherwise) { return has(name) ? number(name) : otherwise; }

  double real(const std::string& name, double otherwise) {
    if (!has(name)) return otherwise;
    if (const result<double> value = parse_real(text(name))) return *value;
    refuse(name + ": '" + text(name) + "' is not a number");
    return otherwise;
  }

  /// Height and width, or one number for both.
  size2d pair(const std::string& name) {
    const dims numbers = list(name);
    if (numbers.empty() || numbers.size() > 2) refuse(name + ": needs one or two numbers");
    return {saturated<index_t>(numbers[0]), saturated<index_t>(numbers[numbers.size() == 2 ? 1 : 0])};
  }
  size2d pair(const std::string& name, size2d otherwise) { return has(name) ? pair(name) : otherwise; }

  /// The place of a setting's value among some choices, of which the first is the default.
  template <class Choice, class Names>
  Choice position_in(const std::string& name, const Names& choices) {
    if (!has(name)) return Choice{};
    const auto found = std::find(std::begin(choices), std::end(choices), text(name));
    if (found != std::end(choices)) return static_cast<Choice>(found - std::begin(choices));
    std::string all;
    for (const std::string_view option : choices) all += " " + std::string(option);
    refuse(name + ": '" + text(name) + "' is not one of:" + all);
    return Choice{};
  }

  template <class Choice>
  Choice position(const std::string& name, std::initializer_list<std::string_view> choices) {
    return position_in<Choice>(name, choices);
  }

  std::string_view choice(const std::string& name, std::initializer_list<std::string_view> choices) {
    return choices.begin()[position<int>(name, choices)];
  }

  bool flag(const std::string& name) { return choice(name, {"no", "yes"}) == "yes"; }

  /// One of these, of which the first is the default.
  dtype type_among(const std::string& name, const std::vector<dtype>& choices) {
    std::vector<std::string_view> names(choices.size());
    std::transform(choices.begin(), choices.end(), names.begin(), [](dtype next) { return name_of(next); });
    return choices[position_in<std::size_t>(name, names)];
  }

  /// Any dtype.
  dtype type(const std::string& name) {
    std::vector<dtype> all;
    for (int code = 0; code <= UINT8_MAX; ++code) {
      if (size_of(static_cast<dtype>(code)) != 0) all.push_back(static_cast<dtype>(code));
    }
    text(name);
    return type_among(name, all);
  }
  dtype type(const std::string& name, dtype otherwise) { return has(name) ? type(name) : otherwise; }

  /// Refuses any setting that nothing asked for. @return `ok`.
  bool finish() {
    const auto unknown = std::find_if(values_.begin(), values_.end(),
                                      [&](const auto& setting) { return known_.count(setting.first) == 0; });
    if (unknown == values_.end()) return ok();
    std::string all;
    for (const std::string& name : known_) all += " " + name;
    refuse("unknown setting '" + unknown->first + "'; this operator has:" + (all.empty() ? " none" : all));
    return false;
  }

 private:
  std::int64_t integer_in(const std::string& name, const std::string& digits) {
    const result<std::int64_t> value = parse_integer(digits);
    if (!value.ok()) check(value.status(), name + ": '" + digits + "'");
    return value.ok() ? *value : 0;
  }

  std::map<std::string, std::string> values_;
  std::set<std::string> known_;
  std::string refusal_;
};

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
