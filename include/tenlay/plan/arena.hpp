// Placing buffers in one arena, so that those in use together never meet.
#pragma once

#include "tenlay/plan/buffer.hpp"
#include "tenlay/plan/detail/arena_search.hpp"
#include "tenlay/plan/detail/greedy_placer.hpp"
#include "tenlay/plan/detail/lifetimes.hpp"

namespace tenlay::plan {
inline namespace TENLAY_ISA_KEY {

/// Sets each buffer's offset. On failure it sets none. A constant expression if Capacity is at least `count`.
template <std::size_t Capacity = on_heap>
constexpr result<arena_size> place_buffers(buffer* buffers, std::size_t count,
                                           memory_planner method = memory_planner::search,
                                           std::int64_t alignment = 16) noexcept {
  if (method > memory_planner::greedy) return status(errc::invalid_argument, "unknown memory planner");
  if (alignment < 1 || alignment > 65536 || (alignment & (alignment - 1)) != 0)
    return status(errc::invalid_argument, "must be a power of two, up to 65536").about("alignment").got(alignment);
  detail::table<int, Capacity> by_start;
  TENLAY_TRY(detail::order_by_start(buffers, count, by_start));
  detail::table<buffer, Capacity> padded;
  TENLAY_TRY(padded.reserve(by_start.size()));
  for (std::size_t i = 0; i < count; ++i)
    padded.push({detail::round_up_wide(buffers[i].bytes, alignment), buffers[i].first, buffers[i].last});

  arena_size size;
  TENLAY_TRY(detail::find_peak(padded, by_start, size.peak_live_bytes));
  TENLAY_TRY(detail::greedy_placer<Capacity>(padded.data()).place(padded.size(), size.bytes));
  if (method == memory_planner::search && size.bytes > size.peak_live_bytes)
    TENLAY_TRY(detail::arena_search<Capacity>(padded.data()).improve(padded.size(), size));
  for (int i = 0; i < padded.size(); ++i) buffers[i].offset = padded[i].offset;
  return size;
}

/// Checks a placement, whoever made it.
/// @return `errc::overlap` or `short_buffer`, with the index of a buffer at fault.
template <std::size_t Capacity = on_heap>
constexpr status check_placement(const buffer* buffers, std::size_t count, std::int64_t arena_bytes) noexcept {
  if (arena_bytes == arena_size().bytes)
    return status(errc::invalid_argument, "is that of a failed plan").about("the arena's size");
  detail::table<int, Capacity> by_start;
  TENLAY_TRY(detail::order_by_start(buffers, count, by_start));
  for (int i = 0; i < by_start.size(); ++i) {
    if (buffers[i].offset < 0 || buffers[i].offset > detail::larger<std::int64_t>(arena_bytes, 0) - buffers[i].bytes)
      return status(errc::short_buffer, "lies outside the arena").about("this buffer").got(i);
  }
  // A buffer keeps its addresses until another needs some of them.
  detail::interval_forest<std::int64_t, Capacity> addresses;
  TENLAY_TRY(addresses.reserve(by_start.size()));
  detail::interval_set held;
  for (const int i : by_start) {
    if (buffers[i].bytes == 0) continue;
    const detail::interval<std::int64_t> own{buffers[i].offset, buffers[i].offset + buffers[i].bytes - 1, i};
    for (auto other = own; addresses.find(held, own.last, own.first, other); addresses.remove(held, other)) {
      if (buffers[other.tag].last >= buffers[i].first)
        return status(errc::overlap, "shares memory with another that is in use").about("this buffer").got(i);
    }
    addresses.add(held, own);
  }
  return {};
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::plan
