// Looks for a placement that needs only the peak of live bytes.
#pragma once

#include "tenlay/plan/buffer.hpp"
#include "tenlay/plan/detail/interval_forest.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

/// Places buffers in turn, each as low as it fits. Those that end above the peak go earlier in the next round.
template <std::size_t Capacity>
class arena_search {
 public:
  constexpr explicit arena_search(plan::buffer* buffers) noexcept : buffers_(buffers) {}

  /// Changes the offsets and the size only for a smaller arena.
  constexpr status improve(int count, plan::arena_size& size) noexcept {
    TENLAY_TRY(number_up_to(order_, count));
    TENLAY_TRY(tries_.reserve(count));
    TENLAY_TRY(taken_.reserve(count));
    TENLAY_TRY(lifetimes_.reserve(count));
    for (int i = 0; i < count; ++i) tries_.push({buffers_[i].bytes, 0});

    constexpr int most_rounds = 200;
    std::uint32_t noise = 0;
    for (int attempt = 0; attempt < most_rounds && size.bytes > size.peak_live_bytes; ++attempt) {
      const std::int64_t total = place_all();
      if (total == INT64_MAX) break;
      for (int i = 0; i < count; ++i) {
        if (total < size.bytes) buffers_[i].offset = tries_[i].offset;
        if (tries_[i].offset + buffers_[i].bytes <= size.peak_live_bytes) continue;
        noise = noise * 1664525U + 1013904223U;  // Equal steps would go round in circles.
        tries_[i].urgency += (size.peak_live_bytes / 32 + 1) * (1 + (noise >> 29U));
      }
      size.bytes = smaller(size.bytes, total);
    }
    return {};
  }

 private:
  struct trial {
    std::int64_t urgency = 0, offset = 0;
  };
  struct range {
    std::int64_t begin = 0, end = 0;
  };

  /// @return The arena's bytes, or INT64_MAX once the effort is spent.
  constexpr std::int64_t place_all() noexcept {
    const trial* const tries = tries_.data();
    sort_values(order_.data(), order_.size(), [&](int a, int b) {
      return tries[a].urgency != tries[b].urgency ? tries[a].urgency > tries[b].urgency : a < b;
    });
    lifetimes_.clear();
    interval_set placed;
    std::int64_t total = 0;
    for (const int next : order_) {
      if (effort_left_ < 0) return INT64_MAX;
      const plan::buffer& own = buffers_[next];
      tries_[next].offset = lowest_offset(own, placed);
      lifetimes_.add(placed, {own.first, own.last, next});
      total = larger(total, tries[next].offset + own.bytes);
    }
    return total;
  }

  constexpr std::int64_t lowest_offset(const plan::buffer& own, interval_set placed) noexcept {
    taken_.clear();
    lifetimes_.for_each(placed, own.last, own.first, [&](const interval<int>& other) {
      const std::int64_t begin = tries_[other.tag].offset;
      taken_.push({begin, begin + buffers_[other.tag].bytes});
      return true;
    });
    effort_left_ -= 4 + taken_.size();
    sort_values(taken_.data(), taken_.size(), [](const range& a, const range& b) { return a.begin < b.begin; });
    std::int64_t offset = 0;
    for (const range& used : taken_) {
      if (offset + own.bytes <= used.begin) break;
      offset = larger(offset, used.end);
    }
    return offset;
  }

  plan::buffer* buffers_;
  table<int, Capacity> order_;
  table<trial, Capacity> tries_;
  table<range, Capacity> taken_;
  interval_forest<int, Capacity> lifetimes_;
  int effort_left_ = 2'000'000;  // Bounds the time for a large graph, and alike on every machine.
};

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
