// Packs and runs a floating-point matrix product, block by block.
#pragma once

#include "tenlay/engine/gemm/blocks.hpp"
#include "tenlay/engine/gemm/entry.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

/// Pads to whole panels and pairs with zeros.
inline void pack_pairs(const gemm_kernel& kernel, const matrix<const void>& b, stripe depths, stripe columns,
                       bf16* packed) noexcept {
  const index_t panel = kernel.panel_columns;
  const index_t pairs = depths.count / 2;
  const index_t panel_size = round_up(depths.count, 2) * panel;
  index_t c = 0;
  if (b.column_stride == 1 && pairs > 0 && depths.count % 2 == 0) {
    const index_t whole = columns.count / panel;
    kernel.pack(element_at<const bf16>(b, depths.first, columns.first), b.row_stride, pairs, whole,
                bytes_as<std::byte>(packed));
    c = whole * panel;
    packed += whole * panel_size;
  }
  for (; c < columns.count; c += panel, packed += panel_size) {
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

/// The same for panels of f32, from a B of either type.
inline void pack_floats(const gemm_kernel& kernel, const matrix<const void>& b, stripe depths, stripe columns,
                        float* packed) noexcept {
  const index_t panel = kernel.panel_columns;
  const index_t whole = b.type == dtype::f32 && b.column_stride == 1 ? columns.count / panel : 0;
  if (depths.count == 0) return;
  if (whole > 0)
    kernel.pack(element_at<const float>(b, depths.first, columns.first), b.row_stride, depths.count, whole,
                bytes_as<std::byte>(packed));
  for (index_t c = whole * panel; c < columns.count; c += panel) {
    const index_t width = smaller(panel, columns.count - c);
    if (width < panel) fill_bytes(packed + c * depths.count, 0, 4 * panel * depths.count);
    gather_widened(kernel.casts, b, depths, {columns.first + c, width}, packed + c * depths.count, panel);
  }
}

constexpr bool same_bits(float a, float b) noexcept { return bit_cast<std::uint32_t>(a) == bit_cast<std::uint32_t>(b); }

/// Computes one block of C in one worker's scratch.
class gemm_block_runner {
 public:
  gemm_block_runner(const gemm_weights& weights, const gemm_blocking& blocking, const gemm_call& call,
                    const product& operands, stripe rows, stripe columns, std::byte* memory) noexcept
      : kernel_(*weights.kernel),
        weights_(weights),
        blocking_(blocking),
        call_(call),
        operands_(operands),
        rows_(rows),
        columns_(columns),
        memory_(memory) {}

  void run() const noexcept {
    // An addend that is the same in every row, and needs no scaling, is where the sums start.
    const gemm_params& params = call_.params;
    const bool unscaled = same_bits(params.alpha, 1);
    const bool adds_last = operands_.addend.data != nullptr &&
                           !(unscaled && same_bits(params.beta, 1) && operands_.addend.row_stride == 0);
    const bool scales = adds_last || !unscaled || !same_bits(params.clamp.low, no_clamp.low) ||
                        !same_bits(params.clamp.high, no_clamp.high);
    const float* const start = blocking_.method == gemm_method::packed
                                   ? bytes_as<const float>(call_.packed + packed_label_bytes) + columns_.first
                                   : addend_row(adds_last ? matrix<const void>{} : operands_.addend, 0);

    if (!scales && takes_panels(operands_.c, columns_, kernel_.panel_columns)) {
      return multiply(start, element_at<float>(operands_.c, rows_.first, columns_.first), operands_.c.row_stride);
    }
    multiply(start, sums(), sums_stride());
    for (index_t r = 0; scales && r < rows_.count; ++r) {
      kernel_.scale(sums() + r * sums_stride(), round_up(columns_.count, kernel_.panel_columns),
                    adds_last ? addend_row(operands_.addend, rows_.first + r) : nullptr, params);
    }
    deliver(sums(), sums_stride(), kernel_.casts.narrow, operands_.c, rows_, columns_);
  }

 private:
  float* sums() const noexcept { return bytes_as<float>(memory_ + blocking_.sums_offset); }
  index_t sums_stride() const noexcept { return blocking_.columns + 16; }

  const float* addend_row(const matrix<const void>& addend, index_t row) const noexcept {
    auto* const padded = bytes_as<float>(memory_ + blocking_.addend_offset);
    gather_floats(addend, row, columns_, kernel_.panel_columns, padded);
    return padded;
  }

  void multiply(const float* start, float* out, index_t out_stride) const noexcept {
    if (blocking_.method == gemm_method::streaming) return stream(start, out, out_stride);
    const index_t panels = ceil_div(columns_.count, kernel_.panel_columns);
    const index_t together = even_part(rows_.count, most_staged_rows(), kernel_.tile_rows);
    index_t done = 0;
    do {
      const stripe depths{done, smaller(weights_.slab_depth, weights_.depth - done)};
      done += depths.count;
      const bool first = depths.first == 0;
      const bool last = done == weights_.depth;
      const std::byte* const b = slab(depths);
      for (index_t row = 0; row < rows_.count; row += together) {
        const stripe rows{rows_.first + row, smaller(together, rows_.count - row)};
        float* const own = sums() + row * sums_stride();
        kernel_.multiply({rows.count, panels, ceil_div(depths.count * value_bytes(kernel_), 4),
                          stage_rows(rows, depths), b, first ? start : own, first ? 0 : sums_stride(),
                          last ? out + row * out_stride : own, last ? out_stride : sums_stride()});
      }
    } while (done < weights_.depth);
  }

  void stream(const float* start, float* out, index_t out_stride) const noexcept {
    std::byte* const staged = memory_ + blocking_.staged_offset;
    const index_t bytes = value_bytes(kernel_);
    const index_t depth_bytes = weights_.depth * bytes;
    const index_t pitch = round_up(depth_bytes, gemm_dot_bytes);
    if (kernel_.kind == gemm_kind::f32) {
      gather_widened(kernel_.casts, operands_.a, rows_, {0, weights_.depth}, bytes_as<float>(staged), pitch / 4);
    } else {
      gather(operands_.a, rows_, {0, weights_.depth}, staged, pitch / 2);
    }
    for (index_t r = 0; r < rows_.count; ++r) {
      fill_bytes(staged + r * pitch + depth_bytes, 0, pitch - depth_bytes);
      // `scale` works on whole panels.
      fill_bytes(out + r * out_stride + columns_.count, 0,
                 4 * (round_up(columns_.count, kernel_.panel_columns) - columns_.count));
    }
    const matrix<const void>& b = operands_.b;
    kernel_.dots({rows_.count, columns_.count, depth_bytes, staged, pitch,
                  static_cast<const std::byte*>(advanced(b, columns_.first * b.column_stride)), b.column_stride * bytes,
                  start, out, out_stride});
  }

  const std::byte* slab(stripe depths) const noexcept {
    if (blocking_.method == gemm_method::packed) {
      return call_.packed + weights_.panels_offset +
             2 * (depths.first * weights_.padded_columns + columns_.first * round_up(depths.count, 2));
    }
    std::byte* const panels = memory_ + blocking_.panels_offset;
    kernel_.kind == gemm_kind::f32 ? pack_floats(kernel_, operands_.b, depths, columns_, bytes_as<float>(panels))
                                   : pack_pairs(kernel_, operands_.b, depths, columns_, bytes_as<bf16>(panels));
    return panels;
  }

  const std::byte* stage_rows(stripe rows, stripe depths) const noexcept {
    std::byte* const staged = memory_ + blocking_.staged_offset;
    if (depths.count == 0) return staged;
    const matrix<const void>& a = operands_.a;
    if (kernel_.kind == gemm_kind::f32) {
      gather_widened(kernel_.casts, a, rows, depths, bytes_as<float>(staged), gemm_staged_pitch / 4);
      return staged;
    }
    const bf16* source = element_at<const bf16>(a, rows.first, depths.first);
    index_t stride = a.row_stride;
    if (a.column_stride != 1) {
      auto* const gathered = bytes_as<bf16>(memory_ + blocking_.gathered_offset);
      gather(a, rows, depths, gathered, depths.count);
      source = gathered;
      stride = depths.count;
    }
    for (index_t r = 0; r < rows.count; ++r) {
      kernel_.stage(source + r * stride, depths.count, staged + r * gemm_staged_pitch);
    }
    return staged;
  }

  const gemm_kernel& kernel_;
  const gemm_weights& weights_;
  const gemm_blocking& blocking_;
  const gemm_call& call_;
  const product& operands_;
  stripe rows_, columns_;
  std::byte* memory_;
};

}  // namespace TENLAY_ISA_KEY

TENLAY_ENTRY void pack_gemm(const gemm_weights& weights, const matrix<const void>& b, const matrix<const void>& bias,
                            std::byte* packed) noexcept {
  if (weights.columns == 0) return;
  // The bias and the panels may each end short of a cache line, and saved weights must hold no stray bytes.
  fill_bytes(packed + weights.panels_offset - cache_line, 0, cache_line);
  fill_bytes(packed + (weights.storage_bytes - (2 * cache_line - 1)), 0, cache_line);
  const stripe columns{0, weights.columns};
  gather_floats(bias, 0, columns, weights.kernel->panel_columns, bytes_as<float>(packed + packed_label_bytes));
  for (index_t done = 0; done < weights.depth; done += weights.slab_depth) {
    pack_pairs(*weights.kernel, b, {done, smaller(weights.slab_depth, weights.depth - done)}, columns,
               bytes_as<bf16>(packed + weights.panels_offset) + done * weights.padded_columns);
  }
}

TENLAY_ENTRY void run_gemm(const gemm_weights& weights, const gemm_blocking& blocking, const gemm_call& call,
                           std::byte* scratch_memory, const executor& threads) noexcept {
  const index_t row_blocks = ceil_div(call.batch.first.rows, blocking.rows);
  const index_t column_blocks = ceil_div(weights.columns, blocking.columns);
  threads.run(call.batch.count * column_blocks * row_blocks, [&](int worker, index_t index) {
    const stripe rows = piece(take_digit(index, row_blocks), blocking.rows, call.batch.first.rows);
    const stripe columns = piece(take_digit(index, column_blocks), blocking.columns, weights.columns);
    const product operands = product_at(call.batch, index);
    gemm_block_runner(weights, blocking, call, operands, rows, columns, scratch_memory + worker * blocking.worker_bytes)
        .run();
  });
}

}  // namespace tenlay::detail
