// The contract of kernels that map one or two tensors of bytes to another. One input is given as both.
#pragma once

#include <cstdint>
#include <string_view>

#include "tenlay/core/spec/add.hpp"
#include "tenlay/core/spec/squared_difference.hpp"
#include "tenlay/cpu/detail/dispatch.hpp"

namespace tenlay::detail {

/// Rows of adjacent values. The output may be one of the inputs.
struct map_block {
  const std::int8_t* inputs[2];
  index_t input_strides[2];
  index_t rows, columns;
  std::int8_t* out;
  index_t out_stride;
};

struct map_kernel {
  std::string_view name;
  isa needs;
  std::string_view kind;  // That of the operator's spec.
  index_t step;           // It is slow on what is left of a row after whole steps.
  void (*run)(const map_factors& factors, const map_block& block) noexcept;
};

TENLAY_ENTRY TENLAY_TARGET_CONSTEXPR kernel_list<map_kernel> map_kernels() noexcept;

/// A sum as converters write it: under double rounding, with one input whose factor is a half.
struct usual_sum {
  int halved;  // Which input that is.
  fixed_point_factor other,
      output;  // Multipliers are 2^30 or more. The other's shift is not positive, and the output's is below -1.
};

inline namespace TENLAY_ISA_KEY {

constexpr bool is_usual(const map_factors& given, usual_sum& found) noexcept {
  constexpr std::int32_t half = std::int32_t{1} << 30;
  const int halved = given.factors[0].multiplier == half && given.factors[0].shift == 0 ? 0 : 1;
  found = {halved, given.factors[1 - halved], given.factors[2]};
  return given.rule == rounding::double_rounding && given.factors[halved].multiplier == half &&
         given.factors[halved].shift == 0 && smaller(found.other.multiplier, found.output.multiplier) >= half &&
         found.other.shift <= 0 && found.output.shift < -1;
}

/// A tier that has a loop of its own for such sums overloads this. @return Whether it did the block.
template <class Block>
constexpr bool add_usual(const map_factors& /*factors*/, const Block& /*block*/) noexcept {
  return false;
}

}  // namespace TENLAY_ISA_KEY

}  // namespace tenlay::detail
