// Packs int4 and int8 weights into panels.
#pragma once

#include "tenlay/engine/dynamic_linear/entry.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

/// One run of one column, `Bytes` in each step. @return Where the next run goes.
template <index_t Bytes>
std::byte* pack_run(const dynamic_kernel& kernel, const std::int8_t* run, std::byte* to) noexcept {
  using step = std::conditional_t<Bytes == 4, std::uint32_t, std::uint64_t>;
  constexpr step each_byte = ~step{0} / 255;
  const bool are_nibbles = bits_of(kernel.kind) == 4;
  const step signs = each_byte * (kernel.signed_weights ? 0U : are_nibbles ? 0x88U : 0x80U);
  const auto nibbles_at = [&](index_t k) { return read<step>(run + k) & each_byte * 15U; };
  for (index_t k = 0; k < run_depth(kernel.kind);
       k += are_nibbles ? 2 * Bytes : Bytes, to += Bytes * kernel.panel_columns)
    write(to, signs ^ (are_nibbles ? nibbles_at(k) | nibbles_at(k + Bytes) << 4U : read<step>(run + k)));
  return to;
}

/// @param row Of the part's weights.
inline void pack_column(const dynamic_weights& layout, const dynamic_constants& part, index_t row,
                        std::byte* panel) noexcept {
  const dynamic_kernel& kernel = *layout.kernel;
  const index_t width = kernel.panel_columns;
  const index_t lane = (part.first_output + row) % width;
  const index_t depth = run_depth(kernel.kind);
  double total = 0;
  std::byte* to = panel + layout.runs_offset + kernel.step_bytes * lane;
  for (index_t group = 0; group < layout.groups; ++group) {
    const group_factors factors = factors_at(part.weights, row, group);
    const index_t place = group * width + lane;
    write_float(layout.scale_type, panel + layout.scales_offset + size_of(layout.scale_type) * place, factors.scale);
    if (layout.has_offsets)
      write(panel + 4 * (2 * width + place), factors.offset / static_cast<float>(-offset_of(kernel.kind)));
    std::int64_t sum = 0;
    for (index_t first = 0; first < layout.group_runs * depth; first += depth) {
      std::int8_t run[longest_run];
      unpack_run(part.weights, row, group, first, run);
      fill_bytes(run + depth, 0, longest_run - depth);
      std::int16_t run_sum = 0;
      for (const std::int8_t weight : run) run_sum = static_cast<std::int16_t>(run_sum + weight);
      sum += run_sum;
      to = kernel.step_bytes == 4 ? pack_run<4>(kernel, run, to) : pack_run<8>(kernel, run, to);
    }
    // The corrections count a group's padding too.
    total += static_cast<double>(factors.scale) * static_cast<double>(sum) +
             static_cast<double>(factors.offset) * static_cast<double>(layout.group_runs * depth);
  }
  write(panel + 4 * lane, static_cast<float>(-total));
  write(panel + 4 * (width + lane), number_at(part.bias, 0, part.first_output + row));
}

/// Some rows of a part, into panels that start with that of the first.
inline void pack_columns(const dynamic_weights& layout, const dynamic_constants& part, index_t first, index_t count,
                         std::byte* panels) noexcept {
  const index_t width = layout.kernel->panel_columns;
  for (index_t row = first; row < first + count; ++row) {
    const index_t column = part.first_output + row;
    if (column % width == 0) {
      panels += row == first ? 0 : layout.panel_bytes;
      fill_bytes(panels, 0, layout.rows - column < width ? layout.panel_bytes : layout.runs_offset);
    }
    pack_column(layout, part, row, panels);
  }
}

}  // namespace TENLAY_ISA_KEY

TENLAY_ENTRY void pack_dynamic(const dynamic_weights& layout, const dynamic_constants& constants,
                               std::byte* packed) noexcept {
  const index_t first_panel = constants.first_output / layout.kernel->panel_columns;
  pack_columns(layout, constants, 0, constants.weights.format.rows,
               packed + packed_label_bytes + first_panel * layout.panel_bytes);
}

}  // namespace tenlay::detail
