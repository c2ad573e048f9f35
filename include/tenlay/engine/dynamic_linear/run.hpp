// Packs and runs a layer with int4 or int8 weights.
#pragma once

#include "tenlay/engine/dynamic_linear/entry.hpp"
#include "tenlay/engine/gemm/blocks.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

/// One step of one column, from the `Bytes` that start at `first`. @return The sum of its weights.
template <index_t Bytes>
std::int32_t pack_step(const dynamic_weights& layout, const matrix<const void>& weights, index_t column, index_t first,
                       std::byte* to) noexcept {
  const bool is_signed = layout.kernel->signed_weights;
  const auto byte_at = [&](index_t i) -> unsigned {
    return *element_at<const std::uint8_t>(weights, column, first + i);
  };
  const auto nibble_at = [&](index_t i) { return byte_at(i / 2) >> (i % 2 * 4) & 15U; };
  std::uint8_t bytes[Bytes];
  unsigned sum = 0;
  TENLAY_UNROLL
  for (index_t i = 0; i < Bytes; ++i) {
    if (layout.kernel->kind == weight_kind::int8) {
      const unsigned offset = (first + i < layout.depth ? byte_at(i) : 0) ^ 0x80U;
      bytes[i] = static_cast<std::uint8_t>(offset ^ (is_signed ? 0x80U : 0));
      sum += offset - 128;
    } else {
      bytes[i] = static_cast<std::uint8_t>((nibble_at(i) | nibble_at(Bytes + i) << 4U) ^ (is_signed ? 0x88U : 0));
      sum += nibble_at(i) + nibble_at(Bytes + i) - 16;
    }
  }
  copy_bytes(to, bytes, Bytes);
  return static_cast<std::int32_t>(sum);
}

/// A subnormal one counts as 0, since some CPUs multiply by those slowly.
inline float scale_at(const matrix<const void>& scales, index_t column, index_t group) noexcept {
  const float scale = float_at(scales, column, group);
  return magnitude_bits(scale) < magnitude_bits(0x1p-126F) ? 0 : scale;
}

inline void pack_column(const dynamic_weights& layout, const matrix<const void>& weights,
                        const matrix<const void>& scales, float bias, index_t column, std::byte* panel) noexcept {
  const weight_kind kind = layout.kernel->kind;
  const index_t width = layout.kernel->panel_columns;
  const index_t lane = column % width;
  const index_t step_bytes = layout.kernel->step_bytes;
  const index_t steps = layout.group_runs * weight_run_bytes(kind) / step_bytes;
  double total = 0;
  std::byte* to = panel + panel_header_bytes(kind) * width;
  for (index_t group = 0; group < layout.groups; ++group) {
    float scale = 1;
    if (bits_of(kind) == 4) {
      scale = scale_at(scales, column, group);
      write(to + 2 * lane, bf16(scale));
    }
    to += group_header_bytes(kind) * width;
    std::int64_t sum = 0;
    for (index_t step = 0; step < steps; ++step, to += step_bytes * width) {
      const index_t first = step_bytes * (group * steps + step);
      sum += step_bytes == 4 ? pack_step<4>(layout, weights, column, first, to + 4 * lane)
                             : pack_step<8>(layout, weights, column, first, to + 8 * lane);
    }
    total += static_cast<double>(scale) * static_cast<double>(sum);
  }
  write(panel + 4 * lane, static_cast<float>(-total));
  write(panel + 4 * (width + lane), bias);
  if (kind == weight_kind::int8) write(panel + 4 * (2 * width + lane), scale_at(scales, column, 0));
}

/// The panel that starts at this column.
inline void pack_panel(const dynamic_weights& layout, const dynamic_constants& constants, index_t first,
                       std::byte* panel) noexcept {
  const index_t end = smaller<index_t>(first + layout.kernel->panel_columns, layout.columns);
  if (end - first < layout.kernel->panel_columns) fill_bytes(panel, 0, layout.panel_bytes);
  for (index_t c = first; c < end; ++c) {
    const float bias = constants.bias.data == nullptr ? 0 : float_at(constants.bias, 0, c);
    pack_column(layout, constants.weights, constants.scales, bias, c, panel);
  }
}

/// Computes one block of rows.
class dynamic_runner {
 public:
  dynamic_runner(const dynamic_weights& weights, const dynamic_blocking& blocking, const product& operands, stripe rows,
                 std::byte* memory) noexcept
      : kernel_(*weights.kernel),
        weights_(weights),
        blocking_(blocking),
        operands_(operands),
        rows_(rows),
        memory_(memory) {}

  void quantize_tile(int worker, index_t index) const noexcept {
    const matrix<const void>& x = operands_.a;
    const stripe tile = piece(index, kernel_.tile_rows, rows_.count);
    const index_t pitch = run_bytes(kernel_.kind);
    std::byte* const runs = memory_ + tile.first * weights_.groups * weights_.group_runs * pitch;
    quantize_row_fn* const quantize = x.type == dtype::f32 ? kernel_.rows.quantize_f32 : kernel_.rows.quantize_bf16;
    const std::int32_t offset = kernel_.signed_weights ? 0 : offset_of(kernel_.kind);
    for (index_t r = 0; r < tile.count; ++r) {
      const index_t row = rows_.first + tile.first + r;
      const void* values = advanced(x, row * x.row_stride);
      if (x.column_stride != 1 && weights_.depth > 1) {
        gather(x, {row, 1}, {0, weights_.depth}, own_memory(worker), 0);
        values = own_memory(worker);
      }
      scalings()[tile.first + r] =
          quantize(values, weights_.depth, {runs + r * pitch, run_depth(kernel_.kind), tile.count * pitch, offset});
    }
  }

  /// @param panels From that of the first column.
  void multiply(int worker, stripe columns, const std::byte* panels, float_range clamp) const noexcept {
    const matrix<void>& y = operands_.c;
    const index_t width = kernel_.panel_columns;
    const bool direct = takes_panels(y, columns, width);
    float* const out = direct ? element_at<float>(y, rows_.first, columns.first) : bytes_as<float>(own_memory(worker));
    kernel_.multiply({rows_.count, ceil_div(columns.count, width), weights_.groups, weights_.group_runs, memory_,
                      scalings(), panels, weights_.panel_bytes, clamp, out, direct ? y.row_stride : blocking_.columns});
    if (!direct) deliver(out, blocking_.columns, kernel_.rows.narrow, y, rows_, columns);
  }

  void pack_and_multiply(int worker, stripe columns, const dynamic_constants& constants,
                         float_range clamp) const noexcept {
    std::byte* const panel = own_memory(worker) + blocking_.panel_offset;
    for (index_t done = 0; done < columns.count; done += kernel_.panel_columns) {
      pack_panel(weights_, constants, columns.first + done, panel);
      multiply(worker, {columns.first + done, smaller<index_t>(kernel_.panel_columns, columns.count - done)}, panel,
               clamp);
    }
  }

 private:
  row_scaling* scalings() const noexcept { return bytes_as<row_scaling>(memory_ + blocking_.scalings_offset); }
  std::byte* own_memory(int worker) const noexcept {
    return memory_ + blocking_.workers_offset + worker * blocking_.worker_bytes;
  }

  const dynamic_kernel& kernel_;
  const dynamic_weights& weights_;
  const dynamic_blocking& blocking_;
  const product& operands_;
  stripe rows_;
  std::byte* memory_;
};

}  // namespace TENLAY_ISA_KEY

TENLAY_ENTRY void pack_dynamic(const dynamic_weights& layout, const dynamic_constants& constants,
                               std::byte* packed) noexcept {
  const index_t width = layout.kernel->panel_columns;
  for (index_t first = 0; first < layout.columns; first += width)
    pack_panel(layout, constants, first, packed + packed_label_bytes + first / width * layout.panel_bytes);
}

TENLAY_ENTRY void run_dynamic(const dynamic_weights& weights, const dynamic_blocking& blocking,
                              const product_batch& batch, const dynamic_constants& constants, const std::byte* packed,
                              float_range clamp, std::byte* scratch_memory, const executor& threads) noexcept {
  for (index_t index = 0; index < batch.count; ++index) {
    const product operands = product_at(batch, index);
    for (index_t first = 0; first < operands.rows; first += blocking.rows) {
      const stripe rows{first, smaller(blocking.rows, operands.rows - first)};
      const dynamic_runner runner(weights, blocking, operands, rows, scratch_memory);
      threads.run(ceil_div(rows.count, weights.kernel->tile_rows),
                  [&](int worker, index_t tile) { runner.quantize_tile(worker, tile); });
      threads.run(ceil_div(weights.columns, blocking.columns), [&](int worker, index_t block) {
        const stripe columns = piece(block, blocking.columns, weights.columns);
        if (weights.in_place) return runner.pack_and_multiply(worker, columns, constants, clamp);
        const index_t panel = columns.first / weights.kernel->panel_columns;
        runner.multiply(worker, columns, packed + packed_label_bytes + panel * weights.panel_bytes, clamp);
      });
    }
  }
}

}  // namespace tenlay::detail
