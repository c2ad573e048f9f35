// The contract of kernels that make each result from several f32 values: pools, reductions, resizes, and the passes of
// a softmax or a layer norm. Strides count bytes.
#pragma once

#include <cstddef>
#include <string_view>

#include "tenlay/kernels/floats/contract.hpp"

namespace tenlay::detail {

/// Windows of one size, side by side. Channels are adjacent in the input and in the output.
struct float_pool_block {
  const std::byte* input;  // The first tap of the first window.
  index_t rows, columns;   // Taps in a window: at least one.
  index_t row_stride, column_stride;
  index_t windows, window_stride;
  index_t channels;
  float factor;  // Of a sum.
  float_bounds bounds;
  std::byte* out;
  index_t out_stride;
};

/// The rows of a matrix, to be folded into a total for each column. The totals have room for whole registers.
struct float_columns {
  const std::byte* input;
  index_t rows, row_stride, columns;
};

/// The largest `order_key` of each column so far, and the first row that had it.
struct column_extremes {
  std::int32_t* keys;
  std::int32_t* rows;
  std::int32_t first_row;  // Of the block.
  std::int32_t flip;       // Values are XORed with it. So the sign bit finds the smallest.
};

/// y = (x - centre) * factor * gain + offset. Either list may be null, for ones and for zeros.
struct float_affine {
  float centre, factor;
  const float* gains = nullptr;
  const float* offsets = nullptr;
};

struct float_fold_kernel {
  std::string_view name;
  isa needs;
  float_kind kind;
  float_casts casts;
  void (*pool[2])(const float_pool_block& block) noexcept;  // By `pool_kind`.
  void (*sum_columns)(const float_columns& block, float* totals) noexcept;
  void (*search_columns)(const float_columns& block, const column_extremes& best) noexcept;

  /// out = before * (1 - weight) + after * weight, or with a weight of 0 `before`. @param weight_step 1, or 0 for one.
  void (*blend)(const float* before, const float* after, const float* weights, index_t weight_step, index_t count,
                float* out) noexcept;

  // Along a run of at least one value. An output may be the input.
  float (*largest)(const float* from, index_t count, float so_far) noexcept;
  /// Of x - centre, or of its square.
  float (*sum_powers[2])(const float* from, index_t count, float centre) noexcept;
  /// Of e^((x - centre) * factor), which it also writes unless `to` is null. @pre no exponent is positive.
  float (*sum_decays)(const float* from, index_t count, float centre, float factor, float* to) noexcept;
  void (*affine)(const float* from, index_t count, const float_affine& by, float* to) noexcept;
  /// Turns so many pairs, by `rotary_pairs`.
  void (*turn[2])(const float* from, index_t pairs, const float* cosines, const float* sines, float* to) noexcept;
};

TENLAY_ENTRY TENLAY_TARGET_CONSTEXPR kernel_list<float_fold_kernel> float_fold_kernels() noexcept;

inline namespace TENLAY_ISA_KEY {

/// Floats are ordered as their keys are, with a NaN above all. A key is its float's bits, if that is not negative.
constexpr float from_order_key(std::int32_t key) noexcept { return bit_cast<float>(key < 0 ? INT32_MIN | -key : key); }

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
