// Runs a layer with int4 or int8 weights.
#pragma once

#include "tenlay/engine/dynamic_linear/pack.hpp"
#include "tenlay/engine/gemm/blocks.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

/// Computes one block of rows.
class dynamic_runner {
 public:
  dynamic_runner(const dynamic_weights& weights, const dynamic_blocking& blocking, const dynamic_linear_params& params,
                 const product& operands, stripe rows, std::byte* memory) noexcept
      : kernel_(*weights.kernel),
        weights_(weights),
        blocking_(blocking),
        params_(params),
        operands_(operands),
        rows_(rows),
        row_runs_(weights.groups * weights.group_runs),
        memory_(memory) {}

  void quantize_tile(int worker, index_t index) const noexcept {
    const stripe tile = piece(index, kernel_.tile_rows, rows_.count);
    const index_t pitch = run_bytes(kernel_.kind);
    const index_t depth = run_depth(kernel_.kind);
    std::byte* const runs = memory_ + tile.first * row_runs_ * pitch;
    quantize_row_fn* const quantize =
        operands_.a.type == dtype::f32 ? kernel_.rows.quantize_f32 : kernel_.rows.quantize_bf16;
    for (index_t r = 0; r < tile.count; ++r) {
      scalings()[tile.first + r] =
          quantize(in_whole_runs(worker, rows_.first + tile.first + r), row_runs_ * depth,
                   {runs + r * pitch, depth, tile.count * pitch, offset_of(kernel_.kind), has_own_scales()});
    }
    for (index_t run = 0; kernel_.pairs_rows && run < row_runs_; ++run) {
      for (index_t r = 0; r + 1 < tile.count; r += 2) interleave_pair(runs + (run * tile.count + r) * pitch);
    }
  }

  /// @param panel_at Gives the panel that starts at a column.
  template <class PanelAt>
  void multiply(int worker, stripe columns, const PanelAt& panel_at) const noexcept {
    const matrix<void>& y = operands_.c;
    const index_t width = kernel_.panel_columns;
    const bool direct = takes_panels(y, columns, width);
    float* const out = direct ? element_at<float>(y, rows_.first, columns.first) : bytes_as<float>(own_memory(worker));
    auto* const widened = bytes_as<float>(own_memory(worker) + blocking_.scales_offset);
    const index_t run_share = weights_.panel_bytes / larger<index_t>(row_runs_, 1);
    for (index_t done = 0; done < columns.count; done += width) {
      const std::byte* const panel = panel_at(columns.first + done);
      const auto* const header = bytes_as<const float>(panel);
      widen_run(kernel_.rows.casts, weights_.scale_type, panel + weights_.scales_offset, weights_.groups * width,
                widened);
      kernel_.multiply({rows_.count, weights_.groups, weights_.group_runs, memory_, scalings(), has_own_scales(),
                        header, weights_.has_offsets ? header + 2 * width : nullptr, widened,
                        panel + weights_.runs_offset, run_share, params_.clamp, out + done,
                        direct ? y.row_stride : blocking_.columns, own_memory(worker) + blocking_.unpacked_offset});
    }
    if (!direct) deliver(out, blocking_.columns, kernel_.rows.casts.narrow, y, rows_, columns);
  }

  const std::byte* packed_now(int worker, const dynamic_constants& constants, index_t column) const noexcept {
    std::byte* const panel = own_memory(worker) + blocking_.panel_offset;
    pack_columns(weights_, constants, column, smaller(kernel_.panel_columns, weights_.rows - column), panel);
    return panel;
  }

 private:
  bool has_own_scales() const noexcept { return params_.inputs == input_scales::by_group; }
  row_scaling* scalings() const noexcept { return bytes_as<row_scaling>(memory_ + blocking_.scalings_offset); }
  std::byte* own_memory(int worker) const noexcept {
    return memory_ + blocking_.workers_offset + worker * blocking_.worker_bytes;
  }

  /// A row of the input whose values are adjacent, with zeros after any group that ends within a run.
  const void* in_whole_runs(int worker, index_t row) const noexcept {
    const matrix<const void>& x = operands_.a;
    const void* const values = advanced(x, row * x.row_stride);
    const index_t group = weights_.depth / weights_.groups;
    const index_t padded = weights_.group_runs * run_depth(kernel_.kind);
    if (group == padded && (x.column_stride == 1 || group == 0)) return values;
    if (group != padded) fill_bytes(own_memory(worker), 0, weights_.groups * padded * size_of(x.type));
    gather({values, group * x.column_stride, x.column_stride, x.type}, {0, weights_.groups}, {0, group},
           own_memory(worker), padded);
    return own_memory(worker);
  }

  /// One run of two rows. Their endings stay.
  void interleave_pair(std::byte* first) const noexcept {
    const index_t pieces = run_depth(kernel_.kind) / 8;
    const auto piece_at = [&](index_t i) { return first + 8 * i + (i < pieces ? 0 : index_t{sizeof(run_ending)}); };
    std::uint64_t both[longest_run / 4];
    for (index_t i = 0; i < 2 * pieces; ++i) both[i] = read<std::uint64_t>(piece_at(i % 2 * pieces + i / 2));
    for (index_t i = 0; i < 2 * pieces; ++i) write(piece_at(i), both[i]);
  }

  const dynamic_kernel& kernel_;
  const dynamic_weights& weights_;
  const dynamic_blocking& blocking_;
  const dynamic_linear_params& params_;
  const product& operands_;
  stripe rows_;
  index_t row_runs_;
  std::byte* memory_;
};

}  // namespace TENLAY_ISA_KEY

TENLAY_ENTRY void run_dynamic(const dynamic_weights& weights, const dynamic_blocking& blocking,
                              const product_batch& batch, const dynamic_constants& constants, const std::byte* packed,
                              const dynamic_linear_params& params, std::byte* scratch_memory,
                              const executor& threads) noexcept {
  for (index_t index = 0; index < batch.count; ++index) {
    const product operands = product_at(batch, index);
    for (index_t first = 0; first < operands.rows; first += blocking.rows) {
      const stripe rows{first, smaller(blocking.rows, operands.rows - first)};
      const dynamic_runner runner(weights, blocking, params, operands, rows, scratch_memory);
      threads.run(ceil_div(rows.count, weights.kernel->tile_rows),
                  [&](int worker, index_t tile) { runner.quantize_tile(worker, tile); });
      threads.run(ceil_div(weights.rows, blocking.columns), [&](int worker, index_t block) {
        runner.multiply(worker, piece(block, blocking.columns, weights.rows), [&](index_t column) {
          return weights.in_place
                     ? runner.packed_now(worker, constants, column)
                     : packed + packed_label_bytes + column / weights.kernel->panel_columns * weights.panel_bytes;
        });
      });
    }
  }
}

}  // namespace tenlay::detail
