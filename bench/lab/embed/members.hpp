// The members of a plain struct, so that a new operator's parameters need no code to be written out.
#pragma once

#include <type_traits>

namespace lab {

template <int Count>
struct up_to : up_to<Count - 1> {};
template <>
struct up_to<0> {};

// Each overload is there for a struct that can be made from so many values, and the one with the most is chosen.
template <class T, class Visit, class = decltype(T{{}})>
auto with_members(const T& whole, const Visit& visit, up_to<1> /*count*/) {
  const auto& [a] = whole;
  return visit(a);
}
template <class T, class Visit, class = decltype(T{{}, {}})>
auto with_members(const T& whole, const Visit& visit, up_to<2> /*count*/) {
  const auto& [a, b] = whole;
  return visit(a, b);
}
template <class T, class Visit, class = decltype(T{{}, {}, {}})>
auto with_members(const T& whole, const Visit& visit, up_to<3> /*count*/) {
  const auto& [a, b, c] = whole;
  return visit(a, b, c);
}
template <class T, class Visit, class = decltype(T{{}, {}, {}, {}})>
auto with_members(const T& whole, const Visit& visit, up_to<4> /*count*/) {
  const auto& [a, b, c, d] = whole;
  return visit(a, b, c, d);
}
template <class T, class Visit, class = decltype(T{{}, {}, {}, {}, {}})>
auto with_members(const T& whole, const Visit& visit, up_to<5> /*count*/) {
  const auto& [a, b, c, d, e] = whole;
  return visit(a, b, c, d, e);
}
template <class T, class Visit, class = decltype(T{{}, {}, {}, {}, {}, {}})>
auto with_members(const T& whole, const Visit& visit, up_to<6> /*count*/) {
  const auto& [a, b, c, d, e, f] = whole;
  return visit(a, b, c, d, e, f);
}
template <class T, class Visit, class = decltype(T{{}, {}, {}, {}, {}, {}, {}})>
auto with_members(const T& whole, const Visit& visit, up_to<7> /*count*/) {
  const auto& [a, b, c, d, e, f, g] = whole;
  return visit(a, b, c, d, e, f, g);
}
template <class T, class Visit, class = decltype(T{{}, {}, {}, {}, {}, {}, {}, {}})>
auto with_members(const T& whole, const Visit& visit, up_to<8> /*count*/) {
  const auto& [a, b, c, d, e, f, g, h] = whole;
  return visit(a, b, c, d, e, f, g, h);
}

/// Gives visit(each member).
template <class T, class Visit>
auto with_members(const T& whole, const Visit& visit) {
  return with_members(whole, visit, up_to<8>());
}

}  // namespace lab
