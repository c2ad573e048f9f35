// A copy as a nest of loops over bytes. `copy` is built on it, and so is every change of layout inside an operator.
#pragma once

#include <cstddef>
#include <cstdint>

#include "tenlay/cpu/executor.hpp"
#include "tenlay/kernels/copy/contract.hpp"
#include "tenlay/layout/any_view.hpp"

namespace tenlay::detail {

/// Strides count bytes.
struct copy_axis {
  index_t size, src_stride, dst_stride;
};

/// How one block moves.
enum class copy_method : std::uint8_t {
  nothing,
  memcpy,     ///< The whole copy is one run.
  elements,   ///< One at a time: wide elements, gaps or a broadcast.
  transpose,  ///< In registers, straight from the source to the destination.
  buffered,   ///< The same through L1, for pitches that collide in the cache or for streaming stores.
  reverse,    ///< Pixels whose channels change direction go to planes in L1, and back.
};

/// The buffers of `buffered` and `reverse`, which are on the stack.
inline constexpr index_t copy_buffer_bytes = 20480;
/// Any 32-bit target may be a microcontroller.
inline constexpr bool has_roomy_stack = sizeof(void*) >= 8 && !small_core;

/// Loops around one plane. The plane is cut into blocks, which are the units that threads share.
struct copy_nest {
  copy_axis outer[max_rank];  // Outermost first.
  int outer_count;
  copy_axis rows;     // The axis with the smallest stride in the destination.
  copy_axis columns;  // For a transpose, the axis that is contiguous in the source.
  index_t block_rows, block_columns;
  index_t row_blocks, column_blocks;  // The last of each takes what is left.
  index_t step_columns;               // How many of a block's columns `buffered` and `reverse` take at once.
  index_t blocks, bytes;
  index_t element;                 // Bytes that move as one.
  index_t src_offset, dst_offset;  // Where the loops start.
  footprint src_span, dst_span;    // Set only when planned from views.
  const transpose_kernel* kernel;
  copy_method method;
  bool stages_source, stages_destination, streams, prefetches, prefetches_source;
};

/// @param kernels The last is for the widest element. Wider ones move one at a time.
/// @pre the axes describe addressable memory, and the destination does not overlap itself.
TENLAY_ENTRY void plan_copy(const copy_axis* axes, int count, index_t element, kernel_list<transpose_kernel> kernels,
                            copy_nest& nest) noexcept;
TENLAY_ENTRY void run_copy(const copy_nest& nest, const void* src, void* dst, const executor& threads) noexcept;

/// Checks the two views and plans the copy between them.
TENLAY_ENTRY status plan_copy(const any_const_view& source, const any_view& destination, copy_nest& nest) noexcept;

inline namespace TENLAY_ISA_KEY {

/// Shares `count` units of work, of `bytes` in all, among the threads. Calls body(first, count).
template <class Body>
void share_copy(const executor& threads, index_t count, index_t bytes, const Body& body) noexcept {
  constexpr index_t worth_a_thread = 131072;
  if (threads.concurrency() == 1 || bytes < 2 * worth_a_thread) return body(0, count);
  const index_t share = ceil_div(count, smaller<index_t>(threads.concurrency(), bytes / worth_a_thread));
  threads.run(ceil_div(count, share),
              [&](int /*worker*/, index_t part) { body(part * share, smaller(share, count - part * share)); });
}

/// 0 for an axis of size 1, whose own may be any number.
template <class Void>
index_t byte_stride(const basic_any_view<Void>& tensor, int axis) noexcept {
  return tensor.size(axis) == 1 ? 0 : tensor.stride(axis) * size_of(tensor.dtype());
}

template <std::size_t Count>
void copy_strided(const copy_axis (&axes)[Count], index_t element, const void* src, void* dst,
                  kernel_list<transpose_kernel> kernels = transpose_kernels()) noexcept {
  copy_nest nest;
  plan_copy(axes, static_cast<int>(Count), element, kernels, nest);
  run_copy(nest, src, dst, {});
}

/// A small core's tiles have too few bytes to repay the flash and the stack that a plan takes.
TENLAY_NOINLINE inline void copy_small_plane(copy_axis outer, copy_axis inner, const void* src, void* dst) noexcept {
  const transpose_kernel& kernel = choose(byte_transpose_kernels(), 1);
  const auto* const from = static_cast<const std::byte*>(src);
  auto* const to = static_cast<std::byte*>(dst);
  if (inner.src_stride == 1 && inner.dst_stride == 1)
    return kernel.copy_rows(outer.size, inner.size, from, outer.src_stride, to, outer.dst_stride);
  if (inner.src_stride == 1 && outer.dst_stride == 1)
    return kernel.run(outer.size, inner.size, from, outer.src_stride, to, inner.dst_stride);
  if (outer.src_stride == 1 && inner.dst_stride == 1)
    return kernel.run(inner.size, outer.size, from, inner.src_stride, to, outer.dst_stride);
  for (index_t y = 0; y < outer.size; ++y) {
    for (index_t x = 0; x < inner.size; ++x)
      to[y * outer.dst_stride + x * inner.dst_stride] = from[y * outer.src_stride + x * inner.src_stride];
  }
}

/// @pre no size is 0.
template <std::size_t Count>
void copy_strided_bytes(const copy_axis (&axes)[Count], const void* src, void* dst) noexcept {
  if constexpr (small_core && Count == 2) {
    copy_small_plane(axes[0], axes[1], src, dst);
  } else {
    copy_strided(axes, 1, src, dst, byte_transpose_kernels());
  }
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

#ifndef TENLAY_SEPARATE_KERNELS
#include "tenlay/kernels/copy/table.hpp"
#endif
