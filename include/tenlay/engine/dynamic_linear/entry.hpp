// How a layer with int4 or int8 weights is packed and cut into blocks, and the entries that run it.
#pragma once

#include "tenlay/core/float_params.hpp"
#include "tenlay/cpu/detail/caches.hpp"
#include "tenlay/cpu/executor.hpp"
#include "tenlay/engine/dynamic_linear/weights.hpp"
#include "tenlay/engine/packed.hpp"

namespace tenlay::detail {

/// Packed, they are a label and then the panels. A panel has the parts of a `dynamic_block`, in that order, with its
/// scales in their own dtype.
struct dynamic_weights : weight_format {
  const dynamic_kernel* kernel;
  index_t group_runs;
  index_t scales_offset, runs_offset, panel_bytes;
  std::size_t storage_bytes;
  bool in_place;  // Then each run packs a panel at a time, into scratch.
};

/// The weights of some of the outputs, and the bias of all. @pre the weights passed `check_factors`.
struct dynamic_constants {
  grouped_weights weights;
  index_t first_output;
  matrix<const void> bias;
};

/// Rows are quantized a block at a time, for all workers. Each worker then takes some of the columns.
struct dynamic_blocking {
  index_t rows, columns;
  index_t scalings_offset, workers_offset;               // The quantized rows come first.
  index_t worker_bytes;                                  // For a row that is gathered, and later for a block of sums.
  index_t scales_offset, panel_offset, unpacked_offset;  // In a worker's bytes.
  std::size_t scratch_bytes;
};

/// The parts of a layer come in order.
TENLAY_ENTRY void pack_dynamic(const dynamic_weights& layout, const dynamic_constants& constants,
                               std::byte* packed) noexcept;

/// @param constants Read only if the weights are in place, and `packed` only if not.
TENLAY_ENTRY void run_dynamic(const dynamic_weights& weights, const dynamic_blocking& blocking,
                              const product_batch& batch, const dynamic_constants& constants, const std::byte* packed,
                              const dynamic_linear_params& params, std::byte* scratch_memory,
                              const executor& threads) noexcept;

inline namespace TENLAY_ISA_KEY {

/// @pre the format is sound.
TENLAY_TARGET_CONSTEXPR inline result<dynamic_weights> lay_out_dynamic(const weight_format& format) noexcept {
  const index_t group = format.depth / format.groups;
  const bool is_short = ceil_div(group, run_depth(weight_kind::short_int4)) % 2 == 1;
  const weight_kind kind = format.bits == 8 ? weight_kind::int8
                           : is_short       ? weight_kind::short_int4
                                            : weight_kind::int4;
  const dynamic_kernel& kernel = choose(dynamic_kernels(), kind);
  const index_t group_runs = ceil_div(group, run_depth(kind));
  const checked factors = checked(format.groups) * kernel.panel_columns;
  const checked scales_offset = (factors * (format.has_offsets ? 1 : 0) + 2 * kernel.panel_columns) * 4;
  const checked runs_offset = scales_offset + (factors * size_of(format.scale_type)).rounded_up(4);
  const checked panel_bytes = runs_offset + factors * group_runs * weight_run_bytes(kind);
  const result<std::size_t> total =
      with_alignment_room(panel_bytes * ceil_div(format.rows, kernel.panel_columns) + packed_label_bytes);
  TENLAY_TRY(total.status().about("weights"));
  return dynamic_weights{format, &kernel, group_runs, scales_offset.value(), runs_offset.value(), panel_bytes.value(),
                         *total, false};
}

/// A block's quantized rows take up to half of L2, so that they stay there while the weights pass by.
TENLAY_TARGET_CONSTEXPR inline result<dynamic_blocking> block_dynamic(const dynamic_weights& weights, index_t rows,
                                                                      int workers) noexcept {
  constexpr index_t block_sums = 8192;
  dynamic_blocking block{};
  if (rows == 0 || weights.rows == 0) return block;
  const checked row_bytes = checked(weights.groups) * weights.group_runs * run_bytes(weights.kernel->kind);
  const index_t fitting = clamped<index_t>(l2_bytes() / 2 / larger<index_t>(row_bytes.value(), 1), 24, 264);
  block.rows = smaller(rows, even_part(rows, fitting, weights.kernel->tile_rows));
  const index_t share = workers == 1 ? weights.rows : weights.rows / workers / 4;
  block.columns = even_part(weights.rows, smaller(share, block_sums / larger<index_t>(block.rows, 1)),
                            weights.kernel->panel_columns);

  // Room for the blocks of any job with no more rows or workers, though theirs can be larger than this one's.
  const index_t most_rows = smaller(rows, fitting);
  const index_t panel = weights.kernel->panel_columns;
  const index_t most_sums =
      smaller(most_rows * round_up(smaller(weights.rows, block_sums), panel), larger(block_sums, most_rows * panel));
  buffer_layout layout;
  layout.add(row_bytes * most_rows);
  block.scalings_offset = layout.add(checked(most_rows) * sizeof(row_scaling));
  const checked padded_depth = checked(weights.groups) * weights.group_runs * run_depth(weights.kernel->kind);
  buffer_layout own;
  own.add(larger(padded_depth, checked(most_sums)) * 4);
  block.scales_offset = own.add(checked(weights.groups) * panel * 4);
  block.panel_offset = own.add(weights.in_place ? weights.panel_bytes : 0);
  block.unpacked_offset = own.add(padded_depth * (weights.kernel->unpacks ? panel : 0));
  const checked worker_bytes = own.bytes();
  block.workers_offset = layout.add(worker_bytes * workers);
  const result<std::size_t> total = with_alignment_room(layout.bytes());
  TENLAY_TRY(total.status().about("scratch"));
  block.worker_bytes = worker_bytes.value();
  block.scratch_bytes = *total;
  return block;
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

#ifndef TENLAY_SEPARATE_KERNELS
#include "tenlay/kernels/dynamic_linear/table.hpp"
#endif
