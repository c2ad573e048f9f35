// The contract of bf16 matrix kernels. Rows of A are staged once for each block of the depth; B is packed in panels.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "tenlay/core/bf16.hpp"
#include "tenlay/cpu/dispatch.hpp"

namespace tenlay::detail {

enum class gemm_kind : std::uint8_t { bf16 };

/// The most values of the depth that one call covers.
inline constexpr index_t gemm_depth_limit = 512;
/// Bytes between staged rows. A constant, so that one pointer reaches them all; and not a multiple of a page, so that
/// they fall in different cache sets.
inline constexpr index_t gemm_staged_pitch = gemm_depth_limit * 4 + 64;

/// Converts one row of A to the kernel's own form, and pads an odd `count` with a zero.
/// @pre 0 < count <= gemm_depth_limit.
using gemm_stage_fn = void(const bf16* row, index_t count, std::byte* staged) noexcept;

/// sums[r][c] = start[r][c] + the sum over k of a[r][k] * b[k][c], for whole panels of columns.
///
/// Panels lie end to end. Each holds, for every pair of depths and then every column, the two values of B.
/// The order in which a kernel adds must not depend on `rows` or `panels`.
struct gemm_block {
  index_t rows;
  index_t panels;
  index_t pairs;
  const std::byte* a;
  const bf16* b;
  const float* start;    // May be `sums` itself.
  index_t start_stride;  // In elements; 0 for a bias.
  float* sums;
  index_t sums_stride;
};
using gemm_multiply_fn = void(const gemm_block& block) noexcept;

/// out[i] = bf16(sums[i]) for i < count.
using gemm_narrow_fn = void(const float* sums, index_t count, bf16* out) noexcept;

struct gemm_kernel {
  std::string_view name;
  isa needs;
  gemm_kind kind;
  index_t tile_rows;
  index_t panel_columns;
  gemm_stage_fn* stage;
  gemm_multiply_fn* multiply;
  gemm_narrow_fn* narrow;
};

TENLAY_ENTRY TENLAY_TARGET_CONSTEXPR kernel_list<gemm_kernel> gemm_kernels() noexcept;

}  // namespace tenlay::detail
