// Walks the loops of a planned copy.
#pragma once

#include "tenlay/core/detail/unaligned.hpp"
#include "tenlay/core/memory.hpp"
#include "tenlay/engine/copy/entry.hpp"
#include "tenlay/engine/stripe.hpp"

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

/// @pre an element has from `Piece` to twice as many bytes.
template <int Piece>
void move_in_two(copy_axis rows, copy_axis columns, index_t element, const std::byte* src, std::byte* dst) noexcept {
  move_each(rows, columns, src, dst, [element](void* to, const void* from) { copy_ends<Piece>(to, from, element); });
}

inline void move_elements(const copy_nest& nest, copy_axis rows, copy_axis columns, const std::byte* src,
                          std::byte* dst) noexcept {
  const index_t element = nest.element;
  const auto move_with = [&](auto move) { move_each(rows, columns, src, dst, move); };
  switch (element) {
    case 1: return move_with([](void* to, const void* from) { std::memcpy(to, from, 1); });
    case 2: return move_with([](void* to, const void* from) { std::memcpy(to, from, 2); });
    case 4: return move_with([](void* to, const void* from) { std::memcpy(to, from, 4); });
    case 8: return move_with([](void* to, const void* from) { std::memcpy(to, from, 8); });
    case 16: return move_with([](void* to, const void* from) { std::memcpy(to, from, 16); });
    default: break;
  }
  if (element < 4) return move_in_two<2>(rows, columns, element, src, dst);
  if (element < 8) return move_in_two<4>(rows, columns, element, src, dst);
  if (element < 16) return move_in_two<8>(rows, columns, element, src, dst);
  if (element < 32) return move_in_two<16>(rows, columns, element, src, dst);
  if (element >= 2048) return move_with([element](void* to, const void* from) { copy_bytes(to, from, element); });
  for (index_t c = 0; c < columns.size; ++c) {
    nest.kernel->copy_rows(rows.size, element, src + c * columns.src_stride, rows.src_stride,
                           dst + c * columns.dst_stride, rows.dst_stride);
  }
}

TENLAY_NOINLINE inline void reverse_channels(const copy_nest& nest, index_t pixels, const std::byte* src,
                                             std::byte* dst) noexcept {
  alignas(cache_line) std::byte planes[copy_buffer_bytes];
  const index_t channels = nest.rows.size;
  const index_t pitch = round_up(pixels * nest.element, cache_line) + cache_line;
  nest.kernel->run(pixels, channels, src - (channels - 1) * nest.element, nest.columns.src_stride, planes, pitch);
  nest.kernel->run(channels, pixels, planes + (channels - 1) * pitch, -pitch, dst, nest.columns.dst_stride);
}

inline index_t bytes_before_line(const std::byte* address) noexcept {
  return static_cast<index_t>((0 - reinterpret_cast<std::uintptr_t>(address)) % cache_line);
}

/// Streams one block's part of each destination row. So that no cache line is split between two blocks, each part
/// runs from the first line boundary in it to the first one after it, which `rows` was extended to reach.
inline void stream_block(const copy_nest& nest, index_t row, index_t rows, index_t columns, const std::byte* from,
                         std::byte* dst) noexcept {
  const index_t pitch = rows * nest.element;
  if (pitch == nest.columns.dst_stride && nest.block_rows == nest.rows.size)
    return nest.kernel->stream_rows(1, columns * pitch, from, 0, dst, 0);
  for (index_t c = 0; c < columns; ++c) {
    std::byte* const to = dst + c * nest.columns.dst_stride;
    const index_t to_boundary = bytes_before_line(to);
    const index_t begin = row == 0 ? 0 : to_boundary;
    const index_t end = smaller(nest.block_rows * nest.element + to_boundary, pitch);
    if (begin < end) nest.kernel->stream_rows(1, end - begin, from + c * pitch + begin, 0, to + begin, 0);
  }
}

/// Fetches `bytes` of each row into this level of cache, from `ahead` bytes on.
template <int Level>
TENLAY_ALWAYS_INLINE void prefetch_rows(const std::byte* first, index_t ahead, index_t rows, index_t pitch,
                                        index_t bytes) noexcept {
  for (index_t r = 0; r < rows; ++r) {
    for (index_t at = 0; at < bytes; at += cache_line) prefetch<Level>(first, ahead + r * pitch + at);
  }
}

TENLAY_NOINLINE inline void transpose_buffered(const copy_nest& nest, index_t row, index_t columns,
                                               const std::byte* src, std::byte* dst) noexcept {
  alignas(cache_line) std::byte staged[copy_buffer_bytes];
  alignas(cache_line) std::byte transposed[copy_buffer_bytes];
  const index_t element = nest.element;
  const index_t dst_stride = nest.columns.dst_stride;
  const bool on_lines =
      (reinterpret_cast<std::uintptr_t>(dst) | static_cast<std::uintptr_t>(dst_stride)) % cache_line == 0;
  const index_t extra = nest.streams && !on_lines ? cache_line / element : 0;
  const index_t rows = smaller(nest.block_rows + extra, nest.rows.size - row);

  for (index_t column = 0; column < columns; column += nest.step_columns) {
    const index_t width = smaller(nest.step_columns, columns - column);
    const std::byte* from = src + column * element;
    std::byte* const to = dst + column * dst_stride;
    index_t pitch = nest.rows.src_stride;
    if (nest.prefetches) prefetch_rows<1>(to, 0, width, dst_stride, rows * element);
    if (nest.prefetches_source) prefetch_rows<2>(from, width * element, rows, pitch, width * element);
    if (nest.stages_source) {
      nest.kernel->copy_rows(rows, width * element, from, pitch, staged, width * element);
      from = staged;
      pitch = width * element;
    }
    if (!nest.streams && !nest.stages_destination) {
      nest.kernel->run(rows, width, from, pitch, to, dst_stride);
      continue;
    }
    nest.kernel->run(rows, width, from, pitch, transposed, rows * element);
    if (nest.streams) {
      stream_block(nest, row, rows, width, transposed, to);
    } else {
      nest.kernel->copy_rows(width, rows * element, transposed, rows * element, to, dst_stride);
    }
  }
}

/// How many elements lie before the first line boundary of each of the destination's rows, or 0 if that differs between
/// them or they are too short for it to matter. malloc starts a large block 16 bytes into a line.
inline index_t elements_before_line(const copy_nest& nest, const std::byte* dst) noexcept {
  if (small_core || bytes_before_line(dst) == 0 || nest.columns.dst_stride % cache_line != 0 || nest.element % 3 == 0)
    return 0;
  return nest.rows.size * nest.element < 8 * cache_line ? 0 : bytes_before_line(dst) / nest.element;
}

/// A store that straddles two lines costs as much as two, so blocks move along by `lead` rows to start on one. The
/// first block also takes what that leaves.
inline void transpose_on_lines(const copy_nest& nest, stripe down, index_t lead, copy_axis columns,
                               const std::byte* src, std::byte* dst) noexcept {
  const index_t src_stride = nest.rows.src_stride;
  const index_t rows = smaller(down.count, nest.rows.size - down.first - lead);
  if (down.first == 0) {
    const index_t whole_line = smaller(cache_line / nest.element, lead + rows);
    nest.kernel->run(whole_line, columns.size, src, src_stride, dst, columns.dst_stride);
  }
  if (rows > 0) {
    nest.kernel->run(rows, columns.size, src + lead * src_stride, src_stride, dst + lead * nest.element,
                     columns.dst_stride);
  }
}

TENLAY_ALWAYS_INLINE void copy_block(const copy_nest& nest, stripe down, stripe across, const std::byte* src,
                                     std::byte* dst) noexcept {
  const index_t row = down.first;
  copy_axis rows = nest.rows;
  copy_axis columns = nest.columns;
  rows.size = down.count;
  columns.size = across.count;
  src += row * rows.src_stride + across.first * columns.src_stride;
  dst += row * rows.dst_stride + across.first * columns.dst_stride;
  if (nest.method == copy_method::transpose) {
    if (nest.prefetches)
      prefetch_rows<1>(dst, rows.size * nest.element, columns.size, columns.dst_stride, rows.size * nest.element);
    if (!small_core && nest.prefetches_source) {
      const bool is_last = row + rows.size == nest.rows.size;
      const index_t next = is_last ? columns.size * nest.element - row * rows.src_stride : rows.size * rows.src_stride;
      prefetch_rows<2>(src, next, rows.size, rows.src_stride, columns.size * nest.element);
    }
    const index_t lead = elements_before_line(nest, dst - row * rows.dst_stride);
    if (lead > 0) return transpose_on_lines(nest, down, lead, columns, src, dst);
    return nest.kernel->run(rows.size, columns.size, src, rows.src_stride, dst, columns.dst_stride);
  }
  if constexpr (has_roomy_stack) {
    if (nest.method == copy_method::buffered) return transpose_buffered(nest, row, columns.size, src, dst);
    if (nest.method == copy_method::reverse) return reverse_channels(nest, columns.size, src, dst);
  }
  move_elements(nest, rows, columns, src, dst);
}

/// Copies `count` blocks in the order of the loops, from block number `first`.
inline void copy_blocks(const copy_nest& nest, index_t first, index_t count, const std::byte* src,
                        std::byte* dst) noexcept {
  index_t row = 0;
  index_t column = 0;
  index_t at[max_rank];
  for (int i = 0; i < nest.outer_count; ++i) at[i] = 0;
  if (first > 0) {
    row = take_digit(first, nest.row_blocks) * nest.block_rows;
    column = take_digit(first, nest.column_blocks) * nest.block_columns;
    for (int i = nest.outer_count - 1; i >= 0; --i) {
      at[i] = take_digit(first, nest.outer[i].size);
      src += at[i] * nest.outer[i].src_stride;
      dst += at[i] * nest.outer[i].dst_stride;
    }
  }

  // A small plane takes no longer than cutting a block would.
  const bool are_planes =
      !small_core && nest.method == copy_method::transpose && nest.rows.size * nest.columns.size * nest.element <= 2048;
  const index_t last_row = (nest.row_blocks - 1) * nest.block_rows;
  const index_t last_column = (nest.column_blocks - 1) * nest.block_columns;
  for (;;) {
    if (are_planes) {
      nest.kernel->run(nest.rows.size, nest.columns.size, src, nest.rows.src_stride, dst, nest.columns.dst_stride);
    } else {
      copy_block(nest, {row, row == last_row ? nest.rows.size - row : nest.block_rows},
                 {column, column == last_column ? nest.columns.size - column : nest.block_columns}, src, dst);
    }
    if (--count == 0) return nest.streams ? finish_streaming() : void();
    row += nest.block_rows;
    if (row <= last_row) continue;
    row = 0;
    column += nest.block_columns;
    if (column <= last_column) continue;
    column = 0;
    for (int i = nest.outer_count - 1; i >= 0; --i) {
      const copy_axis& loop = nest.outer[i];
      const index_t step = turn(at[i], loop.size);
      src += step * loop.src_stride;
      dst += step * loop.dst_stride;
      if (step == 1) break;
    }
  }
}

}  // namespace TENLAY_ISA_KEY

TENLAY_ENTRY void run_copy(const copy_nest& nest, const void* src, void* dst, const executor& threads) noexcept {
  if (nest.method == copy_method::nothing) return;
  const std::byte* const from = static_cast<const std::byte*>(src) + nest.src_offset;
  std::byte* const to = static_cast<std::byte*>(dst) + nest.dst_offset;
  if (nest.method == copy_method::memcpy) {
    return share_copy(threads, nest.element, nest.element,
                      [&](index_t first, index_t count) { copy_bytes(to + first, from + first, count); });
  }
  if (nest.blocks == 1 && !nest.streams) return copy_block(nest, {0, nest.rows.size}, {0, nest.columns.size}, from, to);
  share_copy(threads, nest.blocks, nest.bytes,
             [&](index_t first, index_t count) { copy_blocks(nest, first, count, from, to); });
}

}  // namespace tenlay::detail
