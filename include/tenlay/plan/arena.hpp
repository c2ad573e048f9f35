// Placing buffers in one arena, so that those in use together never meet.
#pragma once

#include "tenlay/plan/buffer.hpp"
#include "tenlay/plan/detail/arena_planner.hpp"

namespace tenlay::plan {
inline namespace TENLAY_ISA_KEY {

/// Sets each buffer's offset. On failure it sets none. A constant expression if Capacity is at least `count`.
template <std::size_t Capacity = on_heap>
constexpr result<arena_size> place_buffers(buffer* buffers, std::size_t count,
                                           memory_planner method = memory_planner::search,
                                           std::int64_t alignment = 16) noexcept {
  return detail::arena_planner<Capacity>().place(buffers, count, method, alignment);
}

/// Checks a placement, whoever made it.
/// @return `errc::overlap` or `short_buffer`, with the index of a buffer at fault.
template <std::size_t Capacity = on_heap>
constexpr status check_placement(const buffer* buffers, std::size_t count, std::int64_t arena_bytes) noexcept {
  detail::timeline<Capacity> timeline;
  TENLAY_TRY(timeline.read(buffers, count));
  for (int i = 0; i < static_cast<int>(count); ++i) {
    if (buffers[i].offset < 0 || buffers[i].offset > detail::larger<std::int64_t>(arena_bytes, 0) - buffers[i].bytes)
      return status(errc::short_buffer, "lies outside the arena").about("this buffer").got(i);
  }
  // Of two that are in use together, one starts while the other is in use.
  for (int i = 0; i < static_cast<int>(count); ++i) {
    const buffer& one = buffers[i];
    int met = 0;
    timeline.during(one.first, one.first, [&](int other) {
      met += detail::larger(one.offset, buffers[other].offset) <
                     detail::smaller(one.offset + one.bytes, buffers[other].offset + buffers[other].bytes)
                 ? 1
                 : 0;
    });
    if (met > 1) return status(errc::overlap, "shares memory with another that is in use").about("this buffer").got(i);
  }
  return {};
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::plan
