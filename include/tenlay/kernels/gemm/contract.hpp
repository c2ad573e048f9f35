// The contract of floating-point matrix kernels. Rows of A are staged once for each block of the depth; B is packed in
// panels.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "tenlay/kernels/floats/contract.hpp"

namespace tenlay::detail {

/// The type of B in panels. A step is four bytes along the depth: a pair of bf16 values, or one f32.
enum class gemm_kind : std::uint8_t { bf16, f32 };

/// The most values of the depth that one call covers.
inline constexpr index_t gemm_depth_limit = 512;
/// Bytes between staged rows. A constant, so that one pointer reaches them all; and not a multiple of a page, so that
/// they fall in different cache sets.
inline constexpr index_t gemm_staged_pitch = gemm_depth_limit * 4 + 64;

/// How far ahead B is fetched.
inline constexpr index_t gemm_prefetch_bytes = 2048;

/// Converts one row of A to the kernel's own form, and pads an odd `count` with a zero.
/// @pre 0 < count <= gemm_depth_limit.
using gemm_stage_fn = void(const bf16* row, index_t count, std::byte* staged) noexcept;

/// sums[r][c] = start[r][c] + the sum over k of a[r][k] * b[k][c], for whole panels of columns.
///
/// Panels lie end to end. Each holds, for every step and then every column, those four bytes of B.
/// The order in which a kernel adds must not depend on `rows` or `panels`.
struct gemm_block {
  index_t rows;
  index_t panels;
  index_t steps;
  const std::byte* a;
  const std::byte* b;
  const float* start;    // May be `sums` itself.
  index_t start_stride;  // In elements; 0 for a bias.
  float* sums;
  index_t sums_stride;
};
using gemm_multiply_fn = void(const gemm_block& block) noexcept;

/// Packs whole panels and steps from a B whose rows are contiguous, and `stride` elements apart.
using gemm_pack_fn = void(const void* b, index_t stride, index_t steps, index_t panels, std::byte* packed) noexcept;

/// Rows of A in `gemm_dots` end in zeros, up to a multiple of this many bytes.
inline constexpr index_t gemm_dot_bytes = 64;

/// sums[r][c] = start[c] + the sum over k of a[r][k] * b[c][k], from a B that is not packed. A has B's type.
/// The order in which a kernel adds must not depend on `rows` or `columns`.
struct gemm_dots {
  index_t rows, columns, depth_bytes;
  const std::byte* a;
  index_t a_pitch;  // In bytes, as is b's.
  const std::byte* b;
  index_t b_pitch;
  const float* start;
  float* sums;
  index_t sums_stride;
};
using gemm_dots_fn = void(const gemm_dots& dots) noexcept;

/// sums[i] = clamp(alpha * sums[i] + beta * addend[i]), for whole panels. `addend` may be null.
using gemm_scale_fn = void(float* sums, index_t count, const float* addend, const gemm_params& params) noexcept;

struct gemm_kernel {
  std::string_view name;
  isa needs;
  gemm_kind kind;
  index_t tile_rows;
  index_t panel_columns;
  gemm_stage_fn* stage;  // Null for f32, which is staged as it is.
  gemm_multiply_fn* multiply;
  gemm_pack_fn* pack;
  gemm_dots_fn* dots;
  gemm_scale_fn* scale;
  float_casts casts;  // Only those for f32 can widen.
};

TENLAY_ENTRY TENLAY_TARGET_CONSTEXPR kernel_list<gemm_kernel> gemm_kernels() noexcept;

}  // namespace tenlay::detail
