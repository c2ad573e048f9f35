// How a bf16 matrix product is packed and cut into blocks, and the entries that run it.
#pragma once

#include "tenlay/core/memory.hpp"
#include "tenlay/cpu/executor.hpp"
#include "tenlay/kernels/gemm_bf16.hpp"
#include "tenlay/ops/detail/checks.hpp"

namespace tenlay::detail {

/// Strides count elements.
template <class Void>
struct matrix {
  Void* data;
  index_t rows, columns, row_stride, column_stride;
};

/// The right-hand side: B of sizes depth,columns and a bias. Packed, it is the bias padded to whole panels, and then
/// for each slab of the depth, all of that slab's panels.
struct gemm_weights {
  const gemm_kernel* kernel;
  index_t depth, columns;
  index_t slab_depth;  // Even. It depends on the depth alone, so results do not depend on the blocking.
  index_t padded_columns;
  index_t panels_offset;
  std::size_t storage_bytes;
};

struct gemm_blocking {
  index_t rows, columns;  // Of C, in one block.
  // Where the parts of one worker's scratch start, and how long it is.
  index_t staged_offset, sums_offset, gathered_offset, bias_offset, panels_offset, worker_bytes;
  std::size_t scratch_bytes;
};

/// c = a * b + bias. `packed` is null if b and the bias are to be packed block by block.
struct gemm_operands {
  matrix<const void> a, b, bias;
  const std::byte* packed;
  matrix<void> c;
  dtype c_type;
};

TENLAY_ENTRY void pack_gemm(const gemm_weights& weights, const matrix<const void>& b, const matrix<const void>& bias,
                            std::byte* packed) noexcept;

TENLAY_ENTRY void run_gemm(const gemm_weights& weights, const gemm_blocking& blocking, const gemm_operands& operands,
                           std::byte* scratch_memory, const executor& threads) noexcept;

inline namespace TENLAY_ISA_KEY {

/// A vector is one row, and an absent one has no data. The stride of a size-1 axis becomes 1.
template <class Void>
matrix<Void> matrix_of(const basic_any_view<Void>& tensor) noexcept {
  const auto stride = [&](int axis) { return tensor.size(axis) == 1 ? 1 : tensor.stride(axis); };
  if (tensor.rank() == 0) return {};
  if (tensor.rank() == 1) return {tensor.data(), 1, tensor.size(0), 1, stride(0)};
  return {tensor.data(), tensor.size(0), tensor.size(1), stride(0), stride(1)};
}

template <class Void>
constexpr matrix<Void> transposed(const matrix<Void>& m) noexcept {
  return {m.data, m.columns, m.rows, m.column_stride, m.row_stride};
}

TENLAY_TARGET_CONSTEXPR inline result<gemm_weights> lay_out_gemm(index_t depth, index_t columns) noexcept {
  gemm_weights weights{&choose(gemm_kernels(), gemm_kind::bf16), depth, columns, 0, 0, 0, 0};
  const checked padded_columns = checked(columns).rounded_up(weights.kernel->panel_columns);
  buffer_layout layout;
  layout.add(padded_columns * 4 + 1);  // Never empty, so that a created operator always has storage.
  weights.panels_offset = layout.add(padded_columns * checked(depth).rounded_up(2) * 2);
  const result<std::size_t> total = with_alignment_room(layout.bytes());
  TENLAY_TRY(total.status().about("weights"));
  weights.slab_depth = even_part(larger<index_t>(depth, 1), gemm_depth_limit, 16);
  weights.padded_columns = padded_columns.value();
  weights.storage_bytes = *total;
  return weights;
}

/// One block's staged rows and sums stay in L2. Blocks are cut further, columns first, until each worker has a few.
constexpr result<gemm_blocking> block_gemm(const gemm_weights& weights, index_t rows, bool packs,
                                           int workers) noexcept {
  gemm_blocking block{};
  if (rows == 0 || weights.columns == 0) return block;
  const index_t panel = weights.kernel->panel_columns;
  block.rows = smaller(rows, even_part(rows, packs ? 132 : 72, weights.kernel->tile_rows));
  block.columns = even_part(weights.columns, packs ? 128 : 32768 / larger<index_t>(block.rows, 16), panel);
  while (workers > 1 && ceil_div(rows, block.rows) * ceil_div(weights.columns, block.columns) / 4 < workers &&
         block.columns > 4 * panel) {
    block.columns = round_up(block.columns / 2, panel);
  }

  buffer_layout layout;
  block.staged_offset = layout.add(block.rows * gemm_staged_pitch);
  block.sums_offset = layout.add(block.rows * (block.columns + 16) * 4);
  block.gathered_offset = layout.add(block.rows * larger(weights.slab_depth, block.columns) * 2);
  block.bias_offset = layout.add(packs ? block.columns * 4 : 0);
  block.panels_offset = layout.add(packs ? block.columns * weights.slab_depth * 2 : 0);
  const result<std::size_t> total = with_alignment_room(layout.bytes() * workers);
  TENLAY_TRY(total.status().about("scratch"));
  block.worker_bytes = layout.bytes().value();
  block.scratch_bytes = *total;
  return block;
}

/// The result of a product: a matrix of these sizes, in fp32 or bf16.
inline status check_product(const any_view& output, index_t rows, index_t columns) noexcept {
  TENLAY_TRY(output.check());
  if (output.dtype() != dtype::f32 && output.dtype() != dtype::bf16) {
    return status(errc::dtype_mismatch, "must be f32 or bf16").got(static_cast<int>(output.dtype()));
  }
  return check_shape(output.sizes(), {rows, columns});
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

#ifndef TENLAY_SEPARATE_KERNELS
#include "tenlay/kernels/gemm_bf16_table.hpp"
#include "tenlay/ops/impl/gemm.hpp"
#endif
