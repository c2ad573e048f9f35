// The contract of kernels for attention. Keys come a block at a time, and a softmax runs on from each to the next.
#pragma once

#include <cstddef>
#include <string_view>

#include "tenlay/kernels/floats/contract.hpp"

namespace tenlay::detail {

/// At least one key, or one value. Each fills whole registers with adjacent elements.
struct cached_rows {
  const std::byte* first;
  index_t count, stride, size;  // The stride counts bytes.
  const std::byte* next;        // Rows that will be read soon, and likely lie as these do. They are only prefetched.
};

/// What the softmax of a query has so far. For a tile, each points to a row that has one for each query.
struct running_softmax {
  float* largest;
  float* total;  // Of e^(score - largest).
  float* kept;   // What earlier sums must be multiplied by, since the largest grew.
};

/// out[r] = kept * out[r] + the sum over k of a[r][k] * b[k], where `out` and `b` have rows of `tile_queries`.
struct tile_product {
  index_t rows, depth;  // It computes whole tiles of rows.
  const float* a;
  index_t row_stride, depth_stride;
  const float* b;
  const float* kept;  // Or null, to start from 0.
  float* out;
};

struct attention_kernel {
  std::string_view name;
  isa needs;
  float_kind kind;
  float_casts casts;
  index_t lanes, tile_rows, tile_queries;

  // For one query, with lanes along its head. There are three each, for f32, bf16 and f16.
  /// The scores have room for whole registers.
  void (*score[3])(const float* query, const cached_rows& keys, float* scores) noexcept;
  /// Turns scores into weights.
  void (*soften)(float* scores, index_t count, const running_softmax& state) noexcept;
  void (*mix[3])(const float* weights, const cached_rows& values, float kept, float* sums) noexcept;

  // For a tile of queries, with a lane for each.
  void (*multiply)(const tile_product& product) noexcept;
  /// @param seen For each query, how many of these keys it sees. That may be negative, or past their count.
  void (*soften_tile)(float* scores, index_t count, const std::int32_t* seen, const running_softmax& state) noexcept;
};

TENLAY_ENTRY TENLAY_TARGET_CONSTEXPR kernel_list<attention_kernel> attention_kernels() noexcept;

}  // namespace tenlay::detail
