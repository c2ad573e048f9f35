// Layers that only move values.
#pragma once

#include "tenlay/net/layers/parts.hpp"
#include "tenlay/ops/concatenate.hpp"
#include "tenlay/ops/pad.hpp"

namespace tenlay::net {

/// Its inputs share a scale and a zero point.
struct concatenate {
  static constexpr std::string_view name = "concatenate";
  static constexpr int input_count = any_count;

  TENLAY_KEYED result<plan::node> node(input_list /*inputs*/) const noexcept { return plan::concatenate("", {}, axis); }

  TENLAY_KEYED status run(const call& with) const noexcept {
    any_const_view parts[plan::max_inputs];
    for (int i = 0; i < with.input_count(); ++i) parts[i] = with.input(i);
    return tenlay::concatenate(parts, static_cast<std::size_t>(with.input_count()), axis, with.output(),
                               with.threads());
  }

  int axis = 1;
};

/// A border round the height and the width of an int8 image.
struct pad {
  static constexpr std::string_view name = "pad";
  static constexpr int input_count = 1;

  TENLAY_KEYED result<plan::node> node(input_list inputs) const noexcept {
    return detail::int8_node(inputs, plan::pad("", "", sides));
  }

  TENLAY_KEYED status run(const call& with) const noexcept {
    return tenlay::pad(with.input(), {0, 0, sides.top, sides.left}, {0, 0, sides.bottom, sides.right}, with.output(),
                       view<const std::int8_t, extents<>>(&value), with.threads());
  }

  padding2d sides{};
  std::int8_t value = 0;
};

/// Output axis i is input axis `axes[i]`. Where the layouts allow, it is a view and never runs.
struct permute {
  static constexpr std::string_view name = "permute";
  static constexpr int input_count = 1;

  TENLAY_KEYED result<plan::node> node(input_list /*inputs*/) const noexcept { return plan::permute("", "", axes); }

  TENLAY_KEYED status run(const call& with) const noexcept {
    return copy(*tenlay::permute(with.input(), axes), with.output(), with.threads());
  }

  dims axes;
};

}  // namespace tenlay::net
