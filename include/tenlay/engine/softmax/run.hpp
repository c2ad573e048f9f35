#pragma once

#include <cstdint>

#include "tenlay/engine/reduce.hpp"
#include "tenlay/engine/softmax/entry.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

/// From the sum of a line's weights to steps of the output, under each rule.
struct nearest_shares {
  static constexpr std::uint64_t term(std::uint32_t weight) noexcept { return weight; }
  explicit nearest_shares(std::uint64_t sum) noexcept
      : reciprocal((std::uint64_t{1} << 62U) / larger<std::uint64_t>(sum, 1)) {}
  /// A share of 1 is 2^62 here, and 2^8 in the output.
  std::int64_t operator()(std::uint32_t weight) const noexcept {
    return static_cast<std::int64_t>((weight * reciprocal + (std::uint64_t{1} << 53U)) >> 54U);
  }

  std::uint64_t reciprocal;
};

/// The sum has 19 bits after the point. From 512 on TensorFlow Lite stops, and every share here rounds to 0.
struct tflite_shares {
  static constexpr std::uint64_t term(std::uint32_t weight) noexcept { return (std::uint64_t{weight} + 2048) >> 12U; }
  explicit tflite_shares(std::uint64_t sum) noexcept
      : shift(67 - __builtin_clzll(sum)),
        reciprocal(fixed_point_reciprocal(static_cast<std::int64_t>(sum << __builtin_clzll(sum) >> 33U))) {}
  std::int64_t operator()(std::uint32_t weight) const noexcept {
    return rounded_shift(fraction_product(reciprocal, weight), shift);
  }

  int shift;
  std::int64_t reciprocal;
};

template <class Shares>
void softmax_line(const softmax_table& table, const std::int8_t* from, std::int8_t* to, loop<2> line) noexcept {
  std::int8_t largest = -128;
  for (index_t i = 0; i < line.size; ++i) largest = larger(largest, from[i * line.strides[0]]);
  const auto weight = [&](index_t i) { return table.weights[largest - from[i * line.strides[0]]]; };
  std::uint64_t sum = 0;
  for (index_t i = 0; i < line.size; ++i) sum += Shares::term(weight(i));
  const Shares share(sum);
  for (index_t i = 0; i < line.size; ++i)
    to[i * line.strides[1]] = static_cast<std::int8_t>(smaller<std::int64_t>(share(weight(i)), 255) - 128);
}

}  // namespace TENLAY_ISA_KEY

TENLAY_ENTRY void run_softmax(const softmax_table& table, int axis, const any_const_view& input, const any_view& output,
                              const executor& threads) noexcept {
  const auto run = table.rule == softmax_rule::tflite ? softmax_line<tflite_shares> : softmax_line<nearest_shares>;
  for_each_line<std::int8_t, std::int8_t>(
      axis, input, output, threads,
      [&](const std::int8_t* from, std::int8_t* to, loop<2> line) { run(table, from, to, line); });
}

}  // namespace tenlay::detail
