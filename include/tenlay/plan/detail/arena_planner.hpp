// The two ways of giving buffers their offsets.
#pragma once

#include "tenlay/plan/detail/timeline.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

template <std::size_t Capacity>
class arena_planner {
 public:
  constexpr result<plan::arena_size> place(plan::buffer* buffers, std::size_t count, plan::memory_planner method,
                                           std::int64_t alignment) noexcept {
    if (alignment < 1 || alignment > 65536 || (alignment & (alignment - 1)) != 0)
      return status(errc::invalid_argument, "must be a power of two, up to 65536").about("alignment").got(alignment);
    TENLAY_TRY(timeline_.read(buffers, count));
    buffers_ = buffers;
    TENLAY_TRY(number_up_to(order_, static_cast<int>(count)));
    TENLAY_TRY(slots_.make(order_.size()));
    TENLAY_TRY(blocks_.reserve(order_.size()));
    TENLAY_TRY(taken_.reserve(order_.size()));
    for (int i = 0; i < order_.size(); ++i)
      slots_[i].bytes = (buffers[i].bytes + alignment - 1) / alignment * alignment;

    plan::arena_size size{0, peak()};
    size.bytes = place_greedily();
    keep();
    if (method == plan::memory_planner::search) search(size);
    return size;
  }

 private:
  static constexpr std::int64_t unplaced = -1;

  struct slot {
    std::int64_t bytes = 0, offset = unplaced;
    std::int64_t urgency = 0;  // For `search`.
    int block = 0;             // For `place_greedily`.
  };
  struct block {
    std::int64_t bytes = 0, start = 0;
    std::int64_t top = 0;  // Of the tenants that are in use with buffer `measured_for`.
    int measured_for = -1;
  };
  struct range {
    std::int64_t begin = 0, end = 0;
  };

  constexpr std::int64_t peak() noexcept {
    // Here a range holds a buffer's last step and its bytes.
    std::int64_t most = 0;
    for (int i = 0; i < order_.size(); ++i) taken_.push({buffers_[i].last, slots_[i].bytes});
    sort_values(taken_.data(), taken_.size(), [](const range& a, const range& b) { return a.begin < b.begin; });
    sort_values(order_.data(), order_.size(), [&](int a, int b) { return buffers_[a].first < buffers_[b].first; });
    std::int64_t live = 0;
    const range* ended = taken_.data();
    for (const int next : order_) {
      for (; ended->begin < buffers_[next].first; ++ended) live -= ended->end;
      live += slots_[next].bytes;
      most = larger(most, live);
    }
    return most;
  }

  constexpr void keep() noexcept {
    for (int i = 0; i < slots_.size(); ++i) buffers_[i].offset = slots_[i].offset;
  }

  template <class Visit>
  constexpr void for_each_placed_with(int index, Visit visit) const noexcept {
    const slot* const slots = slots_.data();
    timeline_.during(buffers_[index].first, buffers_[index].last, [&](int other) {
      if (slots[other].offset != unplaced) visit(slots[other]);
    });
  }

  /// ExecuTorch's rule. The largest goes first, and the later of two equals. It takes the first block that is free,
  /// else the first with room above its tenants, else a new one of its own size.
  constexpr std::int64_t place_greedily() noexcept {
    sort_values(order_.data(), order_.size(), [&](int a, int b) {
      return slots_[a].bytes != slots_[b].bytes ? slots_[a].bytes > slots_[b].bytes : a > b;
    });
    std::int64_t total = 0;
    for (const int next : order_) {
      for_each_placed_with(next, [&](const slot& tenant) {
        block& home = blocks_[tenant.block];
        home.top = larger(home.measured_for == next ? home.top : 0, tenant.offset + tenant.bytes - home.start);
        home.measured_for = next;
      });
      slot& placed = slots_[next];
      placed.block = block_for(next);
      if (placed.block == blocks_.size()) blocks_.push({placed.bytes, total});
      const block& home = blocks_[placed.block];
      placed.offset = home.start + (home.measured_for == next ? home.top : 0);
      total = larger(total, home.start + home.bytes);
    }
    return total;
  }

  constexpr int block_for(int index) const noexcept {
    int roomy = blocks_.size();
    for (int i = 0; i < blocks_.size(); ++i) {
      if (blocks_[i].measured_for != index) return i;
      if (blocks_[i].top + slots_[index].bytes <= blocks_[i].bytes) roomy = smaller(roomy, i);
    }
    return roomy;
  }

  /// Places buffers in turn, each as low as it fits. Those that end above the peak go earlier in the next round.
  constexpr void search(plan::arena_size& size) noexcept {
    constexpr int most_rounds = 200;
    std::uint32_t noise = 0;
    for (slot& next : slots_) next.urgency = next.bytes;
    for (int round = 0; round < most_rounds && size.bytes > size.peak_live_bytes; ++round) {
      sort_values(order_.data(), order_.size(), [&](int a, int b) {
        return slots_[a].urgency != slots_[b].urgency ? slots_[a].urgency > slots_[b].urgency : a < b;
      });
      for (slot& next : slots_) next.offset = unplaced;
      std::int64_t total = 0;
      for (const int next : order_) {
        if (effort_left_ < 0) return;
        slots_[next].offset = lowest_offset(next);
        total = larger(total, slots_[next].offset + slots_[next].bytes);
      }
      if (total < size.bytes) size.bytes = total, keep();
      for (slot& next : slots_) {
        if (next.offset + next.bytes <= size.peak_live_bytes) continue;
        noise = noise * 1664525U + 1013904223U;  // Equal steps would go round in circles.
        next.urgency += (size.peak_live_bytes / 32 + 1) * (1 + (noise >> 29U));
      }
    }
  }

  constexpr std::int64_t lowest_offset(int index) noexcept {
    taken_.clear();
    for_each_placed_with(index, [&](const slot& other) { taken_.push({other.offset, other.offset + other.bytes}); });
    effort_left_ -= 4 + taken_.size();
    sort_values(taken_.data(), taken_.size(), [](const range& a, const range& b) { return a.begin < b.begin; });
    std::int64_t offset = 0;
    for (const range& used : taken_) {
      if (offset + slots_[index].bytes <= used.begin) break;
      offset = larger(offset, used.end);
    }
    return offset;
  }

  plan::buffer* buffers_ = nullptr;
  timeline<Capacity> timeline_;
  table<int, Capacity> order_;
  table<slot, Capacity> slots_;
  table<block, Capacity> blocks_;
  table<range, Capacity> taken_;
  int effort_left_ = 2'000'000;  // Bounds the time for a large graph, and alike on every machine.
};

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
