#pragma once

#include <cstdint>

#include "tenlay/ops/detail/softmax.hpp"
#include "tenlay/ops/impl/copy_plan.hpp"
#include "tenlay/ops/impl/copy_run.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

inline void softmax_line(const softmax_table& table, const std::int8_t* from, std::int8_t* to,
                         copy_axis line) noexcept {
  std::int8_t largest = -128;
  for (index_t i = 0; i < line.size; ++i) largest = larger(largest, from[i * line.src_stride]);
  const auto weight = [&](index_t i) { return table.weights[largest - from[i * line.src_stride]]; };
  std::uint64_t sum = 0;
  for (index_t i = 0; i < line.size; ++i) sum += weight(i);

  // A share of 1 is 2^62 here, and 2^8 in the output.
  const std::uint64_t reciprocal = (std::uint64_t{1} << 62U) / larger<std::uint64_t>(sum, 1);
  for (index_t i = 0; i < line.size; ++i) {
    const auto steps = static_cast<int>((weight(i) * reciprocal + (std::uint64_t{1} << 53U)) >> 54U);
    to[i * line.dst_stride] = static_cast<std::int8_t>(smaller(steps, 255) - 128);
  }
}

}  // namespace TENLAY_ISA_KEY

TENLAY_ENTRY void run_softmax(const softmax_table& table, int axis, const any_const_view& input, const any_view& output,
                              const executor& threads) noexcept {
  const copy_axis line{input.size(axis), input.stride(axis), output.stride(axis)};
  share_copy(threads, input.element_count() / line.size, input.element_count(), [&](index_t first, index_t count) {
    for (index_t next = first; next < first + count; ++next) {
      const auto* from = static_cast<const std::int8_t*>(input.data());
      auto* to = static_cast<std::int8_t*>(output.data());
      index_t digits = next;
      for (int other = input.rank() - 1; other >= 0; --other) {
        const index_t position = other == axis ? 0 : take_digit(digits, input.size(other));
        from += position * input.stride(other);
        to += position * output.stride(other);
      }
      softmax_line(table, from, to, line);
    }
  });
}

}  // namespace tenlay::detail
