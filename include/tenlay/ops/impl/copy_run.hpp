// Walks the loops of a planned copy.
#pragma once

#include "tenlay/core/memory.hpp"
#include "tenlay/kernels/unaligned.hpp"
#include "tenlay/ops/detail/copy_nest.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

template <class Move>
void move_each(copy_axis rows, copy_axis columns, const std::byte* src, std::byte* dst, Move move) noexcept {
  for (index_t c = 0; c < columns.size; ++c) {
    const std::byte* const from = src + c * columns.src_stride;
    std::byte* const to = dst + c * columns.dst_stride;
    for (index_t r = 0; r < rows.size; ++r) move(to + r * rows.dst_stride, from + r * rows.src_stride);
  }
}

/// A block that is no register transpose: wide elements, gaps or a broadcast.
inline void move_elements(copy_axis rows, copy_axis columns, index_t element, const std::byte* src,
                          std::byte* dst) noexcept {
  const auto move_with = [&](auto move) { move_each(rows, columns, src, dst, move); };
  switch (element) {
    case 1: return move_with([](void* to, const void* from) { std::memcpy(to, from, 1); });
    case 2: return move_with([](void* to, const void* from) { std::memcpy(to, from, 2); });
    case 4: return move_with([](void* to, const void* from) { std::memcpy(to, from, 4); });
    case 8: return move_with([](void* to, const void* from) { std::memcpy(to, from, 8); });
    case 16: return move_with([](void* to, const void* from) { std::memcpy(to, from, 16); });
    default: break;
  }
  if (element <= 32) return move_with([element](void* to, const void* from) { copy_few_bytes<16>(to, from, element); });
  move_with([element](void* to, const void* from) { copy_bytes(to, from, element); });
}

inline void copy_block(const copy_nest& nest, index_t row, index_t column, const std::byte* src,
                       std::byte* dst) noexcept {
  copy_axis rows = nest.rows;
  copy_axis columns = nest.columns;
  rows.size = smaller(nest.block_rows, rows.size - row);
  columns.size = smaller(nest.block_columns, columns.size - column);
  src += row * rows.src_stride + column * columns.src_stride;
  dst += row * rows.dst_stride + column * columns.dst_stride;
  if (nest.kernel == nullptr) return move_elements(rows, columns, nest.element, src, dst);
  nest.kernel->run(rows.size, columns.size, src, rows.src_stride, dst, columns.dst_stride);
}

/// Copies `count` blocks in the order of the loops, from block number `first`.
inline void copy_blocks(const copy_nest& nest, index_t first, index_t count, const std::byte* src,
                        std::byte* dst) noexcept {
  const auto next_digit = [&first](index_t base) {
    const index_t digit = first == 0 ? 0 : first % base;
    first = first == 0 ? 0 : first / base;
    return digit;
  };
  index_t row = next_digit(ceil_div(nest.rows.size, nest.block_rows)) * nest.block_rows;
  index_t column = next_digit(ceil_div(nest.columns.size, nest.block_columns)) * nest.block_columns;
  index_t at[max_rank];
  for (int i = nest.outer_count - 1; i >= 0; --i) {
    at[i] = next_digit(nest.outer[i].size);
    src += at[i] * nest.outer[i].src_stride;
    dst += at[i] * nest.outer[i].dst_stride;
  }

  for (;;) {
    copy_block(nest, row, column, src, dst);
    if (--count == 0) return;
    row += nest.block_rows;
    if (row < nest.rows.size) continue;
    row = 0;
    column += nest.block_columns;
    if (column < nest.columns.size) continue;
    column = 0;
    for (int i = nest.outer_count - 1; i >= 0; --i) {
      const copy_axis& loop = nest.outer[i];
      const index_t step = at[i] + 1 < loop.size ? 1 : -at[i];
      at[i] += step;
      src += step * loop.src_stride;
      dst += step * loop.dst_stride;
      if (step == 1) break;
    }
  }
}

}  // namespace TENLAY_ISA_KEY

TENLAY_ENTRY void run_copy(const copy_nest& nest, const void* src, void* dst, const executor& threads) noexcept {
  if (nest.element == 0) return;
  const std::byte* const from = static_cast<const std::byte*>(src) + nest.src_offset;
  std::byte* const to = static_cast<std::byte*>(dst) + nest.dst_offset;
  if (nest.rows.size == 1) {
    return share_copy(threads, nest.element, nest.element,
                      [&](index_t first, index_t count) { copy_bytes(to + first, from + first, count); });
  }

  index_t planes = 1;
  for (int i = 0; i < nest.outer_count; ++i) planes *= nest.outer[i].size;
  const index_t blocks =
      planes * ceil_div(nest.rows.size, nest.block_rows) * ceil_div(nest.columns.size, nest.block_columns);
  share_copy(threads, blocks, planes * nest.rows.size * nest.columns.size * nest.element,
             [&](index_t first, index_t count) { copy_blocks(nest, first, count, from, to); });
}

}  // namespace tenlay::detail
