// Shorthand for the files that pin each rule while they compile.
#pragma once

#include <tenlay/delegate.hpp>

// A case just inside a rule's limit, and one just outside. The catalog's test looks for one of these for each rule.
#define REJECTS(id, inside, outside) \
  static_assert((inside).accepted() && (outside).rejected() && (outside).rule() == (id))
#define REWRITES(id, inside, outside) \
  static_assert((inside).accepted() && (outside).needs_rewriting() && (outside).rule() == (id))

namespace testing {

using tenlay::dims;
using tenlay::dtype;

inline constexpr dtype i8 = dtype::i8;
inline constexpr dtype i16 = dtype::i16;
inline constexpr dtype i32 = dtype::i32;
inline constexpr dtype f32 = dtype::f32;

constexpr tenlay::tensor_spec image(const dims& sizes, dtype type = i8) {
  return {sizes, type, tenlay::channels_last_order(sizes.size())};
}

constexpr tenlay::conv_spec conv(const dims& input, const dims& weights, dtype type = i8) {
  return {image(input, type), {weights, type}};
}

constexpr tenlay::pool_spec average(const dims& input, tenlay::size2d kernel, tenlay::size2d stride = {1, 1},
                                    dtype type = i8) {
  return {tenlay::pool_kind::average, image(input, type), kernel, stride};
}

constexpr tenlay::pool_spec maximum(const dims& input, tenlay::size2d kernel, tenlay::size2d stride = {1, 1},
                                    dtype type = i8) {
  return {tenlay::pool_kind::maximum, image(input, type), kernel, stride};
}

}  // namespace testing
