// The contract of kernels for the int8 softmax and its logarithm.
#pragma once

#include <cstdint>
#include <string_view>

#include "tenlay/core/detail/fixed_point.hpp"
#include "tenlay/core/params.hpp"
#include "tenlay/cpu/detail/dispatch.hpp"
#include "tenlay/kernels/lanes/line.hpp"

namespace tenlay::detail {

enum class softmax_kind : std::uint8_t { plain, logarithm };

/// Tables go by a value's distance d from the largest in its line.
struct softmax_constants {
  const std::uint32_t* weights;    // exp(-scale * d) times 2^30, or under `tflite` times 2^31.
  const std::uint32_t* distances;  // For a logarithm: scale * d times 2^26, and at most 2^30.
  softmax_rule rule;
  int output_bits;
};

struct softmax_kernel {
  std::string_view name;
  isa needs;
  softmax_kind kind;
  void (*run)(const softmax_constants& constants, const byte_line& line) noexcept;
};

TENLAY_ENTRY TENLAY_TARGET_CONSTEXPR kernel_list<softmax_kernel> softmax_kernels() noexcept;

/// Twice an output is (the upper word of 2 * weight * reciprocal + nudge) >> shift.
struct share_factors {
  std::uint32_t reciprocal, nudge, shift;
};

inline namespace TENLAY_ISA_KEY {

/// @param sum Of the weights. Under `tflite` it has 19 bits after the point; from 512 on TensorFlow Lite stops, and
/// every share here rounds to 0.
constexpr share_factors shares_of(std::uint64_t sum, const softmax_constants& constants) noexcept {
  if (constants.rule == softmax_rule::nearest) {
    const std::uint64_t reciprocal = (std::uint64_t{1} << 62U) / larger<std::uint64_t>(sum, 1);
    return {static_cast<std::uint32_t>(smaller<std::uint64_t>(reciprocal, UINT32_MAX)), 0,
            static_cast<std::uint32_t>(30 - constants.output_bits)};
  }
  const auto total = static_cast<std::int64_t>(sum);
  const int bit = highest_bit(total);
  if (bit >= 28) return {};
  return {2 * static_cast<std::uint32_t>(one_over_one_plus((total << (31 - bit)) - (std::int64_t{1} << 31))), 1,
          static_cast<std::uint32_t>(bit + 4)};
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
