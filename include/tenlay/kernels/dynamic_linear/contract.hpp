// The contract of kernels that multiply rows, quantized to int8 as they arrive, by int4 or int8 weights.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "tenlay/core/params.hpp"
#include "tenlay/cpu/detail/dispatch.hpp"
#include "tenlay/kernels/gemm/contract.hpp"

namespace tenlay::detail {

/// `short_int4` is for groups of an odd multiple of 16 weights.
enum class weight_kind : std::uint8_t { int4, short_int4, int8 };

/// Sums are exact within a run of at most this many values of the depth, and continue in fp32 from one run to the next.
inline constexpr index_t longest_run = 32;

/// What follows the int8 values of a run.
struct run_ending {
  std::int32_t correction;  // Takes away what the offset of unsigned weights adds.
  float scale;              // Only if each run has its own.
};

/// Where a quantized row goes.
struct row_runs {
  std::byte* first;
  index_t depth, stride;  // Of a run.
  std::int32_t weight_offset;
  bool own_scales;
};

/// A row's real values are scale * (q - zero_point), and times their run's scale if it has one.
struct row_scaling {
  float scale, zero_point;
};

/// Quantizes one row, of whole runs. Every tier gives the same bytes.
using quantize_row_fn = row_scaling(const void* row, index_t count, const row_runs& runs) noexcept;

/// out[r][c] = clamp(scale[r] * (zero_point[r] * e[c] + the sum over k of q[r][k] * weight[k][c]) + bias[c]), for the
/// columns of one panel. The order in which a kernel adds must not depend on `rows`.
struct dynamic_block {
  index_t rows, groups, group_runs;
  const std::byte*
      a;  // Tiles of `tile_rows` rows, of which the last may be shorter. A tile has, for each run, each row.
  const row_scaling* scalings;
  bool own_scales;
  const float* header;   // A row of e, which is minus the sum of the column's real weights, and then the bias.
  const float* offsets;  // Null, or a row for each group, which multiplies the corrections of its runs.
  const float* scales;   // A row for each group.
  /// The runs. One has `step_bytes` for each column in each of its steps. For int8 they are so many depths. For int4
  /// the low nibbles are, and the high nibbles are as many that follow.
  const std::byte* b;
  index_t run_share;  // Of the bytes from this header to the next.
  float_range clamp;
  float* out;
  index_t out_stride;
  std::byte* room;  // If the kernel `unpacks`, a byte for each weight of the panel.
};
using dynamic_multiply_fn = void(const dynamic_block& block) noexcept;

/// The steps before and after the product, which several kernels share.
struct dynamic_rows {
  quantize_row_fn* quantize_f32;
  quantize_row_fn* quantize_bf16;
  float_casts casts;
};

struct dynamic_kernel {
  std::string_view name;
  isa needs;
  weight_kind kind;
  index_t tile_rows;
  index_t panel_columns;
  dynamic_multiply_fn* multiply;
  dynamic_rows rows;
  bool signed_weights = false;  // If not, a packed weight has 2^(bits - 1) added.
  index_t step_bytes = 4;       // Or 8.
  bool pairs_rows = false;      // Whether each two rows of a tile come interleaved, 8 values at a time.
  bool unpacks = false;
};

TENLAY_ENTRY TENLAY_TARGET_CONSTEXPR kernel_list<dynamic_kernel> dynamic_kernels() noexcept;

inline namespace TENLAY_ISA_KEY {

constexpr dynamic_kernel unpacking(dynamic_kernel kernel, dynamic_multiply_fn* multiply) noexcept {
  kernel.multiply = multiply;
  kernel.unpacks = true;
  return kernel;
}

constexpr int bits_of(weight_kind kind) noexcept { return kind == weight_kind::int8 ? 8 : 4; }
constexpr std::int32_t offset_of(weight_kind kind) noexcept { return 1 << (bits_of(kind) - 1); }

constexpr index_t run_depth(weight_kind kind) noexcept { return kind == weight_kind::short_int4 ? 16 : longest_run; }
constexpr index_t run_bytes(weight_kind kind) noexcept { return run_depth(kind) + index_t{sizeof(run_ending)}; }

/// For each column.
constexpr index_t weight_run_bytes(weight_kind kind) noexcept { return run_depth(kind) * bits_of(kind) / 8; }

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
