// How a floating-point matrix product is packed and cut into blocks, and the entries that run it.
#pragma once

#include "tenlay/core/memory.hpp"
#include "tenlay/cpu/detail/caches.hpp"
#include "tenlay/cpu/executor.hpp"
#include "tenlay/engine/gemm/product.hpp"
#include "tenlay/engine/packed.hpp"
#include "tenlay/kernels/gemm/contract.hpp"

namespace tenlay::detail {

/// The right-hand side: B of sizes depth,columns and a bias. Packed, it is a label, the bias padded to whole panels,
/// and then for each slab of the depth, all of that slab's panels.
struct gemm_weights {
  const gemm_kernel* kernel;
  index_t depth, columns;
  index_t slab_depth;  // Even. It depends on the depth alone, so results do not depend on the blocking.
  index_t padded_columns;
  index_t panels_offset;
  std::size_t storage_bytes;
};

/// How B reaches the kernel.
enum class gemm_method : std::uint8_t {
  packed,    ///< In panels that were made beforehand.
  packing,   ///< In panels that each block makes.
  streaming  ///< As it lies, with the depth contiguous. For a few rows, which would not repay packing.
};
inline constexpr index_t gemm_streaming_rows = 16;

struct gemm_blocking {
  gemm_method method;
  index_t rows, columns;  // Of C, in one block.
  // Where the parts of one worker's scratch start, and how long it is.
  index_t staged_offset, sums_offset, gathered_offset, addend_offset, panels_offset, worker_bytes;
  std::size_t scratch_bytes;
};

struct gemm_call {
  product_batch batch;
  const std::byte* packed;  // Stands for b and the addend under `gemm_method::packed`.
  gemm_params params;
};

TENLAY_ENTRY void pack_gemm(const gemm_weights& weights, const matrix<const void>& b, const matrix<const void>& bias,
                            std::byte* packed) noexcept;

TENLAY_ENTRY void run_gemm(const gemm_weights& weights, const gemm_blocking& blocking, const gemm_call& call,
                           std::byte* scratch_memory, const executor& threads) noexcept;

inline namespace TENLAY_ISA_KEY {

/// Of a value in a panel, and in the rows that a streaming product stages.
constexpr index_t value_bytes(const gemm_kernel& kernel) noexcept { return kernel.kind == gemm_kind::bf16 ? 2 : 4; }

/// A slab of a panel has the same bytes in either type.
constexpr index_t deepest_slab(const gemm_kernel& kernel) noexcept {
  return 2 * gemm_depth_limit / value_bytes(kernel);
}

TENLAY_TARGET_CONSTEXPR inline result<gemm_weights> lay_out_gemm(index_t depth, index_t columns,
                                                                 gemm_kind kind = gemm_kind::bf16) noexcept {
  gemm_weights weights{&choose(gemm_kernels(), kind), depth, columns, 0, 0, 0, 0};
  const checked padded_columns = checked(columns).rounded_up(weights.kernel->panel_columns);
  buffer_layout layout;
  layout.add(packed_label_bytes);
  layout.add(padded_columns * 4);
  weights.panels_offset = layout.add(padded_columns * checked(depth).rounded_up(2) * value_bytes(*weights.kernel));
  const result<std::size_t> total = with_alignment_room(layout.bytes());
  TENLAY_TRY(total.status().about("weights"));
  weights.slab_depth = even_part(larger<index_t>(depth, 1), deepest_slab(*weights.kernel), 16);
  weights.padded_columns = padded_columns.value();
  weights.storage_bytes = *total;
  return weights;
}

/// For a B that was not packed, whose values are `depth_stride` apart along the depth.
constexpr gemm_method unpacked_method(index_t depth_stride, index_t rows) noexcept {
  return depth_stride == 1 && rows <= gemm_streaming_rows ? gemm_method::streaming : gemm_method::packing;
}

/// The rows that are staged at a time take up to a quarter of L2.
TENLAY_TARGET_CONSTEXPR inline index_t most_staged_rows() noexcept {
  constexpr index_t usual_staged_bytes = 4 * (gemm_depth_limit - 64);  // Of one row: a slab is seldom the deepest.
  return l2_bytes() / 4 / usual_staged_bytes;
}

/// A block that packs its own panels is large on both sides, so that each value is packed or staged seldom.
inline constexpr size2d packing_block = small_core ? size2d{144, 128} : size2d{528, 384};

TENLAY_TARGET_CONSTEXPR inline index_t most_block_rows(gemm_method method) noexcept {
  return method == gemm_method::streaming ? gemm_streaming_rows
         : method == gemm_method::packing ? packing_block.height
                                          : most_staged_rows();
}

/// Otherwise its sums take up to a quarter of L2.
TENLAY_TARGET_CONSTEXPR inline index_t most_block_columns(gemm_method method, index_t rows) noexcept {
  return method == gemm_method::packing ? packing_block.width : l2_bytes() / 4 / (4 * larger<index_t>(rows, 16));
}

/// Lays out one worker's scratch, with room for the blocks of every product that is no larger, on any workers.
TENLAY_TARGET_CONSTEXPR inline checked lay_out_worker(const gemm_weights& weights, index_t rows, gemm_method method,
                                                      gemm_blocking& block) noexcept {
  const index_t panel = weights.kernel->panel_columns;
  const bool packs = method == gemm_method::packing;
  const bool streams = method == gemm_method::streaming;
  rows = smaller(rows, most_block_rows(method));
  const index_t columns = smaller(weights.padded_columns, larger(most_block_columns(method, 1), panel));
  const index_t sums = packs ? rows * columns : smaller(rows * columns, larger(l2_bytes() / 16, rows * panel));
  const index_t slab_depth = round_up(clamped<index_t>(weights.depth, 1, deepest_slab(*weights.kernel)), 16);
  const index_t bytes = value_bytes(*weights.kernel);

  const index_t staged_rows = smaller(rows, most_staged_rows());
  buffer_layout layout;
  block.staged_offset = layout.add(
      (streams ? (checked(weights.depth) * bytes).rounded_up(gemm_dot_bytes) : gemm_staged_pitch) * staged_rows);
  block.sums_offset = layout.add((sums + rows * 16) * 4);
  block.gathered_offset = layout.add(streams || bytes == 4 ? 0 : staged_rows * slab_depth * 2);
  block.addend_offset = layout.add(method == gemm_method::packed ? 0 : columns * 4);
  block.panels_offset = layout.add(packs ? columns * slab_depth * bytes : 0);
  return layout.bytes();
}

/// Blocks are as large as fits, and then cut along their longer side until each worker has a few.
TENLAY_TARGET_CONSTEXPR inline result<gemm_blocking> block_gemm(const gemm_weights& weights, index_t rows,
                                                                gemm_method method, int workers) noexcept {
  gemm_blocking block{};
  if (rows == 0 || weights.columns == 0) return block;
  const index_t panel = weights.kernel->panel_columns;
  const index_t tile = weights.kernel->tile_rows;
  block.method = method;
  block.rows = rows <= gemm_streaming_rows ? rows : smaller(rows, even_part(rows, most_block_rows(method), tile));
  block.columns = even_part(weights.columns, most_block_columns(method, block.rows), panel);
  while (workers > 1 && ceil_div(rows, block.rows) * ceil_div(weights.columns, block.columns) / 4 < workers) {
    if (block.columns > larger(2 * panel, 2 * block.rows)) {
      block.columns = round_up(block.columns / 2, panel);
    } else if (block.rows > larger(8 * tile, gemm_streaming_rows)) {
      block.rows = round_up(block.rows / 2, tile);
    } else {
      break;
    }
  }

  // A smaller product, whose B was not packed either, may take the other method.
  const checked worker_bytes = lay_out_worker(weights, rows, method, block);
  const gemm_method other = method == gemm_method::packing     ? gemm_method::streaming
                            : method == gemm_method::streaming ? gemm_method::packing
                                                               : method;
  gemm_blocking unused{};
  const result<std::size_t> total =
      with_alignment_room(larger(worker_bytes, lay_out_worker(weights, rows, other, unused)) * workers);
  TENLAY_TRY(total.status().about("scratch"));
  block.worker_bytes = worker_bytes.value();
  block.scratch_bytes = *total;
  return block;
}

TENLAY_TARGET_CONSTEXPR inline result<std::size_t> gemm_scratch(const gemm_weights& weights, index_t rows,
                                                                gemm_method method, int concurrency) noexcept {
  TENLAY_TRY(check_sizes({rows, weights.columns}).about("output"));
  const result<gemm_blocking> blocking = block_gemm(weights, rows, method, larger(concurrency, 1));
  TENLAY_TRY(blocking.status());
  return blocking->scratch_bytes;
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

#ifndef TENLAY_SEPARATE_KERNELS
#include "tenlay/kernels/gemm/table.hpp"
#endif
