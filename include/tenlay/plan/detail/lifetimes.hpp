// What a list of buffers says before any is placed.
#pragma once

#include "tenlay/core/detail/arithmetic.hpp"
#include "tenlay/plan/buffer.hpp"
#include "tenlay/plan/detail/shapes.hpp"
#include "tenlay/plan/detail/table.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

/// Checks the buffers, and lists their indices by their first steps.
template <std::size_t Capacity>
constexpr status order_by_start(const plan::buffer* buffers, std::size_t count, table<int, Capacity>& order) noexcept {
  if (is_null(buffers) && count > 0) return {errc::null_pointer, "the list of buffers is a null pointer"};
  if (count > 3 * plan::max_nodes)
    return status(errc::unsupported, "too many buffers")
        .expecting(3 * plan::max_nodes)
        .got(saturated<std::int64_t>(count));
  TENLAY_TRY(number_up_to(order, static_cast<int>(count)));
  for (const int i : order) {
    if (buffers[i].bytes < 0 || buffers[i].bytes > most_planned_bytes)
      return status(errc::invalid_argument, "must have from 0 to 2^40 bytes").about("this buffer").got(i);
    if (buffers[i].first < 0 || buffers[i].last < buffers[i].first)
      return status(errc::invalid_argument, "needs 0 <= first <= last").about("this buffer").got(i);
  }
  sort_values(order.data(), order.size(), [&](int a, int b) {
    return buffers[a].first != buffers[b].first ? buffers[a].first < buffers[b].first : a < b;
  });
  return {};
}

/// The most bytes that are in use at one step. @param by_start From `order_by_start`.
template <std::size_t Capacity>
constexpr status find_peak(const table<plan::buffer, Capacity>& buffers, const table<int, Capacity>& by_start,
                           std::int64_t& peak) noexcept {
  table<int, Capacity> by_end;
  TENLAY_TRY(number_up_to(by_end, buffers.size()));
  const plan::buffer* const all = buffers.data();
  sort_values(by_end.data(), by_end.size(), [&](int a, int b) { return all[a].last < all[b].last; });
  std::int64_t live = peak = 0;
  const int* ended = by_end.data();
  for (const int next : by_start) {
    for (; all[*ended].last < all[next].first; ++ended) live -= all[*ended].bytes;
    live += all[next].bytes;
    peak = larger(peak, live);
  }
  return {};
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
