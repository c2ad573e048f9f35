#pragma once

#include <cstdint>
#include <string_view>

#include "tenlay/core/detail/text_writer.hpp"

namespace tenlay {

enum class outcome : std::uint8_t {
  accepted,
  needs_rewriting,  ///< Not as it stands, but a change that keeps the results, such as a split, makes it work.
  rejected,
};

/// One constraint of a delegate. Each is an `inline constexpr` object, so compilers can print it by name.
struct delegate_rule {
  std::string_view id;           ///< Stable, such as "u55.view.axis_product".
  std::string_view requirement;  ///< What must hold, as a sentence.
  std::string_view source;       ///< Who says so, and at which revision.
};

/// A delegate's answer about one operator and, unless it accepts, the rule and the numbers behind that.
class [[nodiscard]] verdict {
 public:
  /// What `value` and `limit` return for a rule that is not about a number.
  static constexpr std::int64_t none = INT64_MIN;

  /// Accepts.
  TENLAY_KEYED constexpr verdict() noexcept = default;

  TENLAY_KEYED static constexpr verdict reject(const delegate_rule& rule, std::int64_t value = none,
                                               std::int64_t limit = none) noexcept {
    return {tenlay::outcome::rejected, rule, value, limit};
  }

  /// Accepts if value <= limit.
  TENLAY_KEYED static constexpr verdict at_most(const delegate_rule& rule, std::int64_t value, std::int64_t limit,
                                                tenlay::outcome otherwise = tenlay::outcome::rejected) noexcept {
    return value <= limit ? verdict() : verdict(otherwise, rule, value, limit);
  }

  /// Accepts if value >= limit.
  TENLAY_KEYED static constexpr verdict at_least(const delegate_rule& rule, std::int64_t value,
                                                 std::int64_t limit) noexcept {
    return value >= limit ? verdict() : reject(rule, value, limit);
  }

  /// Accepts if value == wanted, which is reported as the limit.
  TENLAY_KEYED static constexpr verdict equal(const delegate_rule& rule, std::int64_t value,
                                              std::int64_t wanted) noexcept {
    return value == wanted ? verdict() : reject(rule, value, wanted);
  }

  /// Accepts if value is a multiple of `step`, which is reported as the limit. @pre step > 0.
  TENLAY_KEYED static constexpr verdict multiple_of(const delegate_rule& rule, std::int64_t value, std::int64_t step,
                                                    tenlay::outcome otherwise = tenlay::outcome::rejected) noexcept {
    return value % step == 0 ? verdict() : verdict(otherwise, rule, value, step);
  }

  /// Accepts if `holds`. For a rule that is not about a number.
  TENLAY_KEYED static constexpr verdict require(const delegate_rule& rule, bool holds,
                                                tenlay::outcome otherwise = tenlay::outcome::rejected) noexcept {
    return holds ? verdict() : verdict(otherwise, rule, none, none);
  }

  /// This verdict, or `next` if that is worse.
  TENLAY_KEYED constexpr verdict operator&(const verdict& next) const noexcept {
    return next.outcome_ > outcome_ ? next : *this;
  }

  TENLAY_KEYED constexpr tenlay::outcome outcome() const noexcept { return outcome_; }
  TENLAY_KEYED constexpr bool accepted() const noexcept { return outcome_ == tenlay::outcome::accepted; }
  /// The same as `accepted`.
  TENLAY_KEYED constexpr explicit operator bool() const noexcept { return accepted(); }
  TENLAY_KEYED constexpr bool needs_rewriting() const noexcept { return outcome_ == tenlay::outcome::needs_rewriting; }
  TENLAY_KEYED constexpr bool rejected() const noexcept { return outcome_ == tenlay::outcome::rejected; }

  /// The rule that was broken; null when accepted.
  TENLAY_KEYED constexpr const delegate_rule* broken_rule() const noexcept { return rule_; }
  /// Its id and its sentence; empty when accepted.
  TENLAY_KEYED constexpr std::string_view rule() const noexcept { return accepted() ? "" : rule_->id; }
  TENLAY_KEYED constexpr std::string_view reason() const noexcept { return accepted() ? "" : rule_->requirement; }

  /// The offending number. A product too large for int64 reads as INT64_MAX.
  TENLAY_KEYED constexpr std::int64_t value() const noexcept { return value_; }
  TENLAY_KEYED constexpr std::int64_t limit() const noexcept { return limit_; }

  /// Writes one line, cut to fit and terminated. @return The length of the whole line, as snprintf does.
  TENLAY_KEYED constexpr std::size_t format(char* buffer, std::size_t capacity) const noexcept {
    detail::text_writer out(buffer, capacity);
    if (accepted()) return (out << "accepted").length();
    out << (rejected() ? "rejected by " : "needs rewriting for ") << rule() << ": " << reason();
    if (value_ != none) {
      out << " (got " << value_;
      if (limit_ != none) out << ", limit " << limit_;
      out << ")";
    }
    return out.length();
  }

 private:
  TENLAY_KEYED constexpr verdict(tenlay::outcome answer, const delegate_rule& rule, std::int64_t value,
                                 std::int64_t limit) noexcept
      : rule_(&rule), value_(value), limit_(limit), outcome_(answer) {}

  const delegate_rule* rule_ = nullptr;
  std::int64_t value_ = none;
  std::int64_t limit_ = none;
  tenlay::outcome outcome_ = tenlay::outcome::accepted;
};

}  // namespace tenlay
