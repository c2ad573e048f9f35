// Moves that reorder or repeat the parts of axes.
#pragma once

#include "tenlay/core/detail/size_checks.hpp"
#include "tenlay/core/spec/reshape.hpp"
#include "tenlay/core/tensor_spec.hpp"

namespace tenlay {

/// Axis i of the output is axis `axes[i]` of the input.
struct permute_spec {
  tensor_spec input;
  dims axes;
};

/// The input's axes are cut into `parts`, which are permuted by `axes`, broadcast to `repeated`, and joined into
/// `sizes`.
struct rearrangement {
  dims parts{-1}, axes{}, repeated{}, sizes{};

  /// NumPy's `tile`: the whole of each axis, so many times.
  TENLAY_KEYED static constexpr rearrangement tile(const dims& input, const dims& times) noexcept {
    rearrangement made{{}};
    if (!input.valid() || !times.valid() || times.size() != input.size()) return {};
    for (int axis = 0; axis < input.size(); ++axis) {
      if (input[axis] < 0 || times[axis] < 0) return {};
      if (times[axis] != 1) made.add_part(1, times[axis]);
      if (input[axis] != 1) made.add_part(input[axis], input[axis]);
      made.sizes.push_back(detail::saturating_product(input[axis], times[axis]));
    }
    return made;
  }

  /// These four take N,C,H,W sizes, and order things as TensorFlow does: a block's row and column come before the
  /// channel, or before the batch.
  TENLAY_KEYED static constexpr rearrangement space_to_depth(const dims& input, size2d block) noexcept {
    return from_space(input, block, {0, 3, 5, 1, 2, 4}, 1);
  }
  TENLAY_KEYED static constexpr rearrangement space_to_batch(const dims& input, size2d block) noexcept {
    return from_space(input, block, {3, 5, 0, 1, 2, 4}, 0);
  }
  TENLAY_KEYED static constexpr rearrangement depth_to_space(const dims& input, size2d block) noexcept {
    return to_space(input, block, {0, 3, 4, 1, 5, 2}, 1);
  }
  TENLAY_KEYED static constexpr rearrangement batch_to_space(const dims& input, size2d block) noexcept {
    return to_space(input, block, {2, 3, 4, 0, 5, 1}, 0);
  }

  TENLAY_KEYED constexpr bool operator==(const rearrangement& other) const noexcept {
    return parts == other.parts && axes == other.axes && repeated == other.repeated && sizes == other.sizes;
  }

 private:
  TENLAY_KEYED constexpr void add_part(std::int64_t size, std::int64_t times) noexcept {
    axes.push_back(parts.size());
    parts.push_back(size);
    repeated.push_back(times);
  }

  TENLAY_KEYED static constexpr bool is_image(const dims& input, size2d block) noexcept {
    return detail::check_sizes(input, 4).ok() && block.height > 0 && block.width > 0;
  }

  TENLAY_KEYED static constexpr rearrangement permuted(const dims& cut, const dims& order,
                                                       const dims& joined) noexcept {
    rearrangement made{cut, order, {}, joined};
    for (const std::int64_t axis : order)
      made.repeated.push_back(cut[detail::smaller<std::int64_t>(axis, cut.size() - 1)]);
    return made;
  }

  TENLAY_KEYED static constexpr rearrangement from_space(const dims& input, size2d block, const dims& order,
                                                         int grown) noexcept {
    if (!is_image(input, block)) return {};
    dims joined{input[0], input[1], input[2] / block.height, input[3] / block.width};
    joined[grown] = detail::saturating_product(joined[grown], detail::saturating_product(block.height, block.width));
    return permuted({input[0], input[1], joined[2], block.height, joined[3], block.width}, order, joined);
  }

  TENLAY_KEYED static constexpr rearrangement to_space(const dims& input, size2d block, const dims& order,
                                                       int shrunk) noexcept {
    if (!is_image(input, block)) return {};
    dims cut = input;
    cut[shrunk] = input[shrunk] / block.height / block.width;
    const dims joined{cut[0], cut[1], detail::saturating_product(input[2], block.height),
                      detail::saturating_product(input[3], block.width)};
    return permuted(detail::inserted(detail::inserted(cut, shrunk, block.width), shrunk, block.height), order, joined);
  }
};

namespace detail {
inline namespace TENLAY_ISA_KEY {

/// Checks that each of `sizes` is the product of some of `parts`, in turn. Then any view of those sizes can take them.
constexpr status check_parts(const dims& parts, const dims& sizes) noexcept {
  TENLAY_TRY(check_sizes(parts));
  int next = 0;
  for (int axis = 0; axis < sizes.size(); ++axis) {
    std::int64_t product = 1;
    while (next < parts.size() && product != sizes[axis]) product *= parts[next++];
    if (product != sizes[axis])
      return status(errc::shape_mismatch, "an axis is not made of whole parts").at_axis(axis).got(sizes[axis]);
  }
  if (saturating_count(parts, next, parts.size()) == 1) return {};
  return {errc::shape_mismatch, "there are parts left over"};
}

}  // namespace TENLAY_ISA_KEY
}  // namespace detail

}  // namespace tenlay
