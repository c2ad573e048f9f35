#pragma once

#include <cstdint>

#include "tenlay/delegate/verdict.hpp"

namespace tenlay::detail {

// A C++17 static_assert can print only a literal, but compilers do print the arguments of an incomplete type.
template <std::int64_t Number>
struct got;
template <std::int64_t Number>
struct limit;

template <outcome Answer, const delegate_rule* Rule, class... Numbers>
struct delegate_says;
template <>
struct delegate_says<outcome::accepted, nullptr> {};

template <outcome Answer, const delegate_rule* Rule, std::int64_t Value, std::int64_t Limit>
struct spelled_verdict {
  using type = delegate_says<Answer, Rule, got<Value>, limit<Limit>>;
};
template <outcome Answer, const delegate_rule* Rule>
struct spelled_verdict<Answer, Rule, verdict::none, verdict::none> {
  using type = delegate_says<Answer, Rule>;
};

}  // namespace tenlay::detail

/// Fails the build unless the verdict accepts, with one error that names the rule, the value and the limit.
/// Goes wherever a static_assert can.
#define TENLAY_REQUIRE(...)                                                                                   \
  static_assert(                                                                                              \
      sizeof(typename ::tenlay::detail::spelled_verdict<(__VA_ARGS__).outcome(), (__VA_ARGS__).broken_rule(), \
                                                        (__VA_ARGS__).value(), (__VA_ARGS__).limit()>::type) == 1)
