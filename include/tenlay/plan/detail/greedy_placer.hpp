// ExecuTorch's way of giving buffers their offsets.
#pragma once

#include "tenlay/plan/buffer.hpp"
#include "tenlay/plan/detail/vacancies.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

/// The largest goes first, and the later of two equals. It takes the first block that is free, else the first with
/// room above its tenants, else a new one of its own size.
template <std::size_t Capacity>
class greedy_placer {
 public:
  constexpr explicit greedy_placer(plan::buffer* buffers) noexcept : buffers_(buffers) {}

  /// @param total Set to the arena's bytes.
  constexpr status place(int count, std::int64_t& total) noexcept {
    TENLAY_TRY(number_up_to(order_, count));
    TENLAY_TRY(turns_.make(count));
    TENLAY_TRY(blocks_.reserve(count));
    TENLAY_TRY(free_.reserve(count));
    TENLAY_TRY(roomy_.reserve(count));
    TENLAY_TRY(skylines_.reserve(2 * count));
    sort_values(order_.data(), count, [&](int a, int b) {
      return buffers_[a].bytes != buffers_[b].bytes ? buffers_[a].bytes > buffers_[b].bytes : a > b;
    });
    total = 0;
    for (int now = 0; now < count; ++now) {
      for (int low = turns_[now].first_low; low >= 0; low = turns_[low].next_low)
        roomy_.vacate(turns_[low].block, placed_at(low).first, placed_at(low).last);
      turns_[now].block = block_for(placed_at(now), total);
      move_in(now);
    }
    return {};
  }

 private:
  struct block {
    std::int64_t start = 0, end = 0;
    interval_set skyline;  // Its topmost tenant at each step, by that tenant's turn.
  };
  struct turn {
    int block = 0;
    int first_low = -1;  // Heads the list of the turns whose buffers are low enough for this one to fit above.
    int next_low = -1;
  };

  constexpr plan::buffer& placed_at(int now) const noexcept { return buffers_[order_[now]]; }

  constexpr int block_for(const plan::buffer& next, std::int64_t& total) noexcept {
    int found = free_.first_vacant(next.first, next.last);
    if (found == blocks_.size()) found = roomy_.first_vacant(next.first, next.last);
    if (found < blocks_.size()) return found;
    free_.add_block();
    roomy_.add_block();
    total += next.bytes;
    return blocks_.push({total - next.bytes, total, {}});
  }

  constexpr void move_in(int now) noexcept {
    plan::buffer& tenant = placed_at(now);
    turn& own = turns_[now];
    block& home = blocks_[own.block];
    tenant.offset = home.start;
    carve(skylines_, home.skyline, tenant.first, tenant.last, [&](const interval<int>& below) {
      tenant.offset = larger(tenant.offset, placed_at(below.tag).offset + placed_at(below.tag).bytes);
    });
    skylines_.add(home.skyline, {tenant.first, tenant.last, now});
    free_.occupy(own.block, tenant.first, tenant.last);

    // Buffers only get smaller, so a tenant is in the way until some turn, and never after it.
    const int low_from = first_turn_within(home.end - tenant.offset - tenant.bytes, now + 1);
    if (low_from == now + 1) return;
    roomy_.occupy(own.block, tenant.first, tenant.last);
    if (low_from == turns_.size()) return;
    own.next_low = turns_[low_from].first_low;
    turns_[low_from].first_low = now;
  }

  constexpr int first_turn_within(std::int64_t bytes, int from) const noexcept {
    for (int end = turns_.size(); from < end;) {
      const int middle = (from + end) / 2;
      placed_at(middle).bytes > bytes ? from = middle + 1 : end = middle;
    }
    return from;
  }

  plan::buffer* buffers_;
  table<int, Capacity> order_;
  table<turn, Capacity> turns_;
  table<block, Capacity> blocks_;
  vacancies<Capacity> free_;   // Where a block has no tenant.
  vacancies<Capacity> roomy_;  // Where the buffer whose turn it is would fit above them.
  interval_forest<int, 2 * Capacity> skylines_;
};

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
