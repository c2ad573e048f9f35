// Follows the elements of a tensor through reshapes, permutes and broadcasts.
#pragma once

#include <algorithm>
#include <vector>

#include "tenlay/core/spec/rearrange.hpp"
#include "tenlay/layout/dim_order.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

/// The result's elements, in row-major order, as a number whose digits each step through the source's row-major order.
class digit_map {
 public:
  explicit digit_map(const dims& source) : source_(source), sizes_(source) {
    assign({{{saturating_count(source), 1}}});
  }

  /// False once a step has cut across a digit. Then nothing else here means anything.
  bool is_known() const noexcept { return is_known_; }
  bool keeps_sequence() const noexcept { return digits_.empty() || (digits_.size() == 1 && digits_[0].stride == 1); }

  void reshape(const dims& sizes) noexcept { sizes_ = sizes; }

  void permute(const dims& axes) {
    const std::vector<digits> old = by_axis();
    std::vector<digits> moved;
    for (const std::int64_t axis : axes) moved.push_back(old[static_cast<std::size_t>(axis)]);
    sizes_ = gathered(sizes_, axes);
    assign(moved);
  }

  /// @pre only axes of size 1 grow.
  void broadcast(const dims& sizes) {
    std::vector<digits> axes = by_axis();
    for (int axis = 0; axis < sizes.size(); ++axis) {
      if (sizes[axis] != sizes_[axis]) axes[static_cast<std::size_t>(axis)] = {{sizes[axis], 0}};
    }
    sizes_ = sizes;
    assign(axes);
  }

  /// Whether it repeats or parts an axis of the source, and also joins what was not adjacent. No layout makes that a
  /// view.
  bool needs_copy() {
    const auto count_axes = [](const dims& sizes) { return sizes.size() - std::count(sizes.begin(), sizes.end(), 1); };
    const auto count = [](const digits& list) { return static_cast<std::ptrdiff_t>(list.size()); };
    return count(cut_as_source(digits_)) > count_axes(source_) && count(joined(by_axis())) > count_axes(sizes_);
  }

  /// With no part of size 1, but those that are repeated.
  rearrangement as_rearrangement() {
    const digits all = cut_as_source(joined(by_axis()));
    std::vector<std::size_t> sequence(all.size());
    for (std::size_t i = 0; i < all.size(); ++i) sequence[i] = i;
    std::sort(sequence.begin(), sequence.end(),
              [&](std::size_t a, std::size_t b) { return all[a].stride > all[b].stride; });
    rearrangement made{{}, {}, {}, sizes_};
    for (std::size_t i = 0; i < all.size(); ++i) {
      made.parts.push_back(all[sequence[i]].stride == 0 ? 1 : all[sequence[i]].size);
      made.axes.push_back(std::find(sequence.begin(), sequence.end(), i) - sequence.begin());
      made.repeated.push_back(all[i].size);
    }
    return made;
  }

 private:
  struct digit {
    std::int64_t size, stride;
  };
  using digits = std::vector<digit>;

  static digits joined(const std::vector<digits>& groups) {
    digits all;
    for (const digits& group : groups) all.insert(all.end(), group.begin(), group.end());
    return all;
  }

  void assign(const std::vector<digits>& groups) {
    digits_.clear();
    for (const digit next : joined(groups)) {
      if (next.size == 1) continue;
      if (digits_.empty() || digits_.back().stride != next.stride * next.size) digits_.push_back({1, 0});
      digits_.back() = {digits_.back().size * next.size, next.stride};
    }
  }

  /// The digits of each of the result's axes.
  std::vector<digits> by_axis() {
    std::vector<digits> axes(static_cast<std::size_t>(sizes_.size()));
    digits left(digits_.rbegin(), digits_.rend());
    for (std::size_t axis = 0; axis < axes.size(); ++axis) {
      for (std::int64_t size = sizes_[axis]; is_known_ && size > 1;) {
        digit& next = left.back();
        const std::int64_t taken = smaller(size, next.size);
        is_known_ = larger(size, next.size) % taken == 0;
        size /= taken;
        next.size /= taken;
        axes[axis].push_back({taken, next.stride * next.size});
        if (next.size == 1) left.pop_back();
      }
    }
    return axes;
  }

  /// So that none spans two of the source's axes.
  digits cut_as_source(const digits& whole) {
    digits cut;
    for (digit next : whole) {
      for (int axis = 1; next.stride > 0 && axis < source_.size(); ++axis) {
        const std::int64_t border = saturating_count(source_, axis, source_.size());
        if (border <= next.stride || border >= next.stride * next.size) continue;
        is_known_ = is_known_ && border % next.stride == 0 && next.stride * next.size % border == 0;
        cut.push_back({next.stride * next.size / border, border});
        next.size = border / next.stride;
      }
      cut.push_back(next);
    }
    return cut;
  }

  dims source_, sizes_;
  digits digits_;
  bool is_known_ = true;
};

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
