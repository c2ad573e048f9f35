// How a layer with int4 or int8 weights is packed and cut into blocks, and the entries that run it.
#pragma once

#include "tenlay/cpu/detail/caches.hpp"
#include "tenlay/cpu/executor.hpp"
#include "tenlay/engine/gemm/product.hpp"
#include "tenlay/engine/packed.hpp"
#include "tenlay/kernels/dynamic_linear/contract.hpp"

namespace tenlay::detail {

/// Packed, they are a label and then the panels.
struct dynamic_weights {
  const dynamic_kernel* kernel;
  index_t depth, columns;
  index_t groups, group_runs;
  index_t panel_bytes;
  std::size_t storage_bytes;
  bool in_place = false;  // Then each run packs a panel at a time, into scratch.
};

/// With one row for each output, apart from the bias. @pre the scales passed `check_weight_scales`.
struct dynamic_constants {
  matrix<const void> weights, scales, bias;
};

/// Rows are quantized a block at a time, for all workers. Each worker then takes some of the columns.
struct dynamic_blocking {
  index_t rows, columns;
  index_t scalings_offset, workers_offset;  // The quantized rows come first.
  index_t worker_bytes;                     // For a row that is gathered, and later for a block of sums.
  index_t panel_offset;                     // In a worker's bytes.
  std::size_t scratch_bytes;
};

TENLAY_ENTRY void pack_dynamic(const dynamic_weights& layout, const dynamic_constants& constants,
                               std::byte* packed) noexcept;

/// @param constants Read only if the weights are in place, and `packed` only if not.
TENLAY_ENTRY void run_dynamic(const dynamic_weights& weights, const dynamic_blocking& blocking,
                              const product_batch& batch, const dynamic_constants& constants, const std::byte* packed,
                              float_range clamp, std::byte* scratch_memory, const executor& threads) noexcept;

inline namespace TENLAY_ISA_KEY {

constexpr status check_group(std::int64_t depth, std::int64_t groups) noexcept {
  if (groups > 0 && depth > 0 && depth % groups == 0 && depth / groups % run_depth(weight_kind::short_int4) == 0)
    return {};
  return status(errc::invalid_argument, "their count must cut a row into equal groups of a multiple of 16 weights")
      .about("scales")
      .at_axis(1)
      .got(groups);
}

/// @param kind int4 or int8. @param groups 1 for int8. @pre the sizes are sound.
TENLAY_TARGET_CONSTEXPR inline result<dynamic_weights> lay_out_dynamic(weight_kind kind, index_t depth, index_t columns,
                                                                       index_t groups) noexcept {
  if (kind == weight_kind::int4) {
    TENLAY_TRY(check_group(depth, groups));
    if (depth / groups % run_depth(kind) != 0) kind = weight_kind::short_int4;
  }
  const dynamic_kernel& kernel = choose(dynamic_kernels(), kind);
  const index_t group_runs = ceil_div(depth / groups, run_depth(kind));
  const checked group_bytes = checked(group_runs) * weight_run_bytes(kind) + group_header_bytes(kind);
  const checked panel_bytes = (group_bytes * groups + panel_header_bytes(kind)) * kernel.panel_columns;
  const result<std::size_t> total =
      with_alignment_room(panel_bytes * ceil_div(columns, kernel.panel_columns) + packed_label_bytes);
  TENLAY_TRY(total.status().about("weights"));
  return dynamic_weights{&kernel, depth, columns, groups, group_runs, panel_bytes.value(), *total};
}

/// A block's quantized rows take up to half of L2, so that they stay there while the weights pass by.
TENLAY_TARGET_CONSTEXPR inline result<dynamic_blocking> block_dynamic(const dynamic_weights& weights, index_t rows,
                                                                      int workers) noexcept {
  constexpr index_t block_sums = 8192;
  dynamic_blocking block{};
  if (rows == 0 || weights.columns == 0) return block;
  const checked row_bytes = checked(weights.groups) * weights.group_runs * run_bytes(weights.kernel->kind);
  const index_t fitting = clamped<index_t>(l2_bytes() / 2 / larger<index_t>(row_bytes.value(), 1), 24, 264);
  block.rows = smaller(rows, even_part(rows, fitting, weights.kernel->tile_rows));
  const index_t share = workers == 1 ? weights.columns : weights.columns / workers / 4;
  block.columns = even_part(weights.columns, smaller(share, block_sums / larger<index_t>(block.rows, 1)),
                            weights.kernel->panel_columns);

  // Room for the blocks of any job with no more rows or workers, though theirs can be larger than this one's.
  const index_t most_rows = smaller(rows, fitting);
  const index_t panel = weights.kernel->panel_columns;
  const index_t most_sums =
      smaller(most_rows * round_up(smaller(weights.columns, block_sums), panel), larger(block_sums, most_rows * panel));
  buffer_layout layout;
  layout.add(row_bytes * most_rows);
  block.scalings_offset = layout.add(checked(most_rows) * sizeof(row_scaling));
  const checked floats = (checked(larger(weights.depth, most_sums)) * 4).rounded_up(cache_line);
  const checked worker_bytes = (floats + (weights.in_place ? weights.panel_bytes : 0)).rounded_up(cache_line);
  block.panel_offset = floats.value();
  block.workers_offset = layout.add(worker_bytes * workers);
  const result<std::size_t> total = with_alignment_room(layout.bytes());
  TENLAY_TRY(total.status().about("scratch"));
  block.worker_bytes = worker_bytes.value();
  block.scratch_bytes = *total;
  return block;
}

/// The dtypes and shapes of quantized weights and their scales.
template <class Void>
status check_quantized_weights(weight_kind kind, const basic_any_view<Void>& weights,
                               const basic_any_view<Void>& scales) noexcept {
  const bool nibbles = kind == weight_kind::int4;
  TENLAY_TRY(check_tensor(weights, nibbles ? dtype::u8 : dtype::i8, 2).about("weights"));
  TENLAY_TRY(check_tensor(scales, nibbles ? dtype::bf16 : dtype::f32, nibbles ? 2 : 1).about("scales"));
  return check_size(0, scales.size(0), weights.size(0)).about("scales");
}

/// With one row for each output.
template <class Void>
matrix<Void> scale_matrix(const basic_any_view<Void>& scales) noexcept {
  return scales.rank() == 1 ? transposed(matrix_of(scales)) : matrix_of(scales);
}

inline status check_weight_scales(const matrix<const void>& scales, index_t outputs, index_t groups) noexcept {
  for (index_t c = 0; c < outputs; ++c) {
    for (index_t group = 0; group < groups; ++group) {
      if (is_finite(float_at(scales, c, group))) continue;
      return status(errc::invalid_argument, "must be finite").about("scales").at_channel(c);
    }
  }
  return {};
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

#ifndef TENLAY_SEPARATE_KERNELS
#include "tenlay/kernels/dynamic_linear/table.hpp"
#endif
