// Packs and runs a bf16 matrix product, block by block.
#pragma once

#include "tenlay/kernels/unaligned.hpp"
#include "tenlay/ops/detail/copy_nest.hpp"
#include "tenlay/ops/detail/gemm.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

template <class T, class Void>
T* element_at(const matrix<Void>& m, index_t row, index_t column) noexcept {
  return static_cast<T*>(m.data) + row * m.row_stride + column * m.column_stride;
}

template <class T, class Byte>
T* bytes_as(Byte* memory) noexcept {
  return static_cast<T*>(static_cast<std::conditional_t<std::is_const_v<Byte>, const void*, void*>>(memory));
}

/// Rows or columns [first, first + count).
struct stripe {
  index_t first, count;
};

/// Pads to whole panels with zeros.
inline void pack_bias(const matrix<const void>& bias, stripe columns, index_t panel, float* packed) noexcept {
  for (index_t c = 0; c < round_up(columns.count, panel); ++c) {
    const bool given = bias.data != nullptr && c < columns.count;
    packed[c] = given ? *element_at<const float>(bias, 0, columns.first + c) : 0.0F;
  }
}

/// Pads to whole panels and pairs with zeros.
inline void pack_panels(const matrix<const void>& b, stripe depths, stripe columns, index_t panel,
                        bf16* packed) noexcept {
  const index_t pairs = depths.count / 2;
  const index_t panel_size = round_up(depths.count, 2) * panel;
  for (index_t c = 0; c < columns.count; c += panel, packed += panel_size) {
    const index_t width = smaller(panel, columns.count - c);
    if (width < panel || depths.count % 2 != 0) fill_bytes(packed, 0, 2 * panel_size);
    const copy_axis across{width, 2 * b.column_stride, 4};
    if (pairs > 0) {
      copy_strided({{pairs, pairs > 1 ? 4 * b.row_stride : 0, 4 * panel}, across, {2, 2 * b.row_stride, 2}}, 2,
                   element_at<const bf16>(b, depths.first, columns.first + c), packed);
    }
    if (depths.count % 2 != 0) {
      copy_strided({across}, 2, element_at<const bf16>(b, depths.first + 2 * pairs, columns.first + c),
                   packed + 2 * pairs * panel);
    }
  }
}

/// Computes one block of C in one worker's scratch.
class gemm_block_runner {
 public:
  gemm_block_runner(const gemm_weights& weights, const gemm_blocking& blocking, const gemm_operands& operands,
                    stripe rows, stripe columns, std::byte* memory) noexcept
      : weights_(weights), blocking_(blocking), operands_(operands), rows_(rows), columns_(columns), memory_(memory) {}

  void run() const noexcept {
    const gemm_kernel& kernel = *weights_.kernel;
    const matrix<void>& c = operands_.c;
    const index_t panels = ceil_div(columns_.count, kernel.panel_columns);
    const bool writes_directly =
        operands_.c_type == dtype::f32 && c.column_stride == 1 && columns_.count % kernel.panel_columns == 0;
    auto* const sums = bytes_as<float>(memory_ + blocking_.sums_offset);
    const index_t sums_stride = blocking_.columns + 16;

    index_t done = 0;
    do {
      const stripe depths{done, smaller(weights_.slab_depth, weights_.depth - done)};
      done += depths.count;
      gemm_block block{rows_.count,        panels,       ceil_div(depths.count, 2),
                       stage_rows(depths), slab(depths), sums,
                       sums_stride,        sums,         sums_stride};
      if (depths.first == 0) {
        block.start = bias();
        block.start_stride = 0;
      }
      if (done == weights_.depth && writes_directly) {
        block.sums = element_at<float>(c, rows_.first, columns_.first);
        block.sums_stride = c.row_stride;
      }
      kernel.multiply(block);
    } while (done < weights_.depth);
    if (!writes_directly) store(sums, sums_stride);
  }

 private:
  const float* bias() const noexcept {
    if (operands_.packed != nullptr) return bytes_as<const float>(operands_.packed) + columns_.first;
    auto* const padded = bytes_as<float>(memory_ + blocking_.bias_offset);
    pack_bias(operands_.bias, columns_, weights_.kernel->panel_columns, padded);
    return padded;
  }

  const bf16* slab(stripe depths) const noexcept {
    if (operands_.packed != nullptr) {
      return bytes_as<const bf16>(operands_.packed + weights_.panels_offset) + depths.first * weights_.padded_columns +
             columns_.first * round_up(depths.count, 2);
    }
    auto* const panels = bytes_as<bf16>(memory_ + blocking_.panels_offset);
    pack_panels(operands_.b, depths, columns_, weights_.kernel->panel_columns, panels);
    return panels;
  }

  const std::byte* stage_rows(stripe depths) const noexcept {
    std::byte* const staged = memory_ + blocking_.staged_offset;
    if (depths.count == 0) return staged;
    const matrix<const void>& a = operands_.a;
    const bf16* source = element_at<const bf16>(a, rows_.first, depths.first);
    index_t stride = a.row_stride;
    if (a.column_stride != 1) {
      auto* const gathered = bytes_as<bf16>(memory_ + blocking_.gathered_offset);
      copy_strided({{rows_.count, 2 * stride, 2 * depths.count}, {depths.count, 2 * a.column_stride, 2}}, 2, source,
                   gathered);
      source = gathered;
      stride = depths.count;
    }
    for (index_t r = 0; r < rows_.count; ++r) {
      weights_.kernel->stage(source + r * stride, depths.count, staged + r * gemm_staged_pitch);
    }
    return staged;
  }

  void store(const float* sums, index_t sums_stride) const noexcept {
    const matrix<void>& c = operands_.c;
    const auto scatter = [&](const auto* from, index_t stride, void* to) {
      constexpr auto bytes = index_t{sizeof(*from)};
      copy_strided(
          {{rows_.count, bytes * stride, bytes * c.row_stride}, {columns_.count, bytes, bytes * c.column_stride}},
          bytes, from, to);
    };
    if (operands_.c_type == dtype::f32)
      return scatter(sums, sums_stride, element_at<float>(c, rows_.first, columns_.first));

    bf16* const corner = element_at<bf16>(c, rows_.first, columns_.first);
    const bool adjacent = c.column_stride == 1;
    bf16* const narrowed = adjacent ? corner : bytes_as<bf16>(memory_ + blocking_.gathered_offset);
    const index_t stride = adjacent ? c.row_stride : columns_.count;
    for (index_t r = 0; r < rows_.count; ++r) {
      weights_.kernel->narrow(sums + r * sums_stride, columns_.count, narrowed + r * stride);
    }
    if (!adjacent) scatter(narrowed, stride, corner);
  }

  const gemm_weights& weights_;
  const gemm_blocking& blocking_;
  const gemm_operands& operands_;
  stripe rows_, columns_;
  std::byte* memory_;
};

}  // namespace TENLAY_ISA_KEY

TENLAY_ENTRY void pack_gemm(const gemm_weights& weights, const matrix<const void>& b, const matrix<const void>& bias,
                            std::byte* packed) noexcept {
  if (weights.columns == 0) return;
  const stripe columns{0, weights.columns};
  pack_bias(bias, columns, weights.kernel->panel_columns, bytes_as<float>(packed));
  for (index_t done = 0; done < weights.depth; done += weights.slab_depth) {
    pack_panels(b, {done, smaller(weights.slab_depth, weights.depth - done)}, columns, weights.kernel->panel_columns,
                bytes_as<bf16>(packed + weights.panels_offset) + done * weights.padded_columns);
  }
}

TENLAY_ENTRY void run_gemm(const gemm_weights& weights, const gemm_blocking& blocking, const gemm_operands& operands,
                           std::byte* scratch_memory, const executor& threads) noexcept {
  if (operands.c.rows == 0 || operands.c.columns == 0) return;
  const index_t row_blocks = ceil_div(operands.c.rows, blocking.rows);
  threads.run(row_blocks * ceil_div(operands.c.columns, blocking.columns), [&](int worker, index_t index) {
    const index_t row = index % row_blocks * blocking.rows;
    const index_t column = index / row_blocks * blocking.columns;
    gemm_block_runner(weights, blocking, operands, {row, smaller(blocking.rows, operands.c.rows - row)},
                      {column, smaller(blocking.columns, operands.c.columns - column)},
                      scratch_memory + worker * blocking.worker_bytes)
        .run();
  });
}

}  // namespace tenlay::detail
