#pragma once

#include "tenlay/net/layers/parts.hpp"
#include "tenlay/ops/pool2d_s8.hpp"

namespace tenlay::net {

/// From `pool2d_params`. Use it as `avg_pool` or `max_pool`.
template <pool_kind Kind>
struct basic_pool : detail::unary_layer<basic_pool2d_s8<Kind>> {
  static constexpr std::string_view name = Kind == pool_kind::average ? "avg_pool" : "max_pool";
  using detail::unary_layer<basic_pool2d_s8<Kind>>::unary_layer;

  TENLAY_KEYED result<plan::node> node(input_list inputs) const noexcept {
    const pool2d_params& window = this->params;
    return detail::int8_node(
        inputs, Kind == pool_kind::average ? plan::avg_pool("", "", window) : plan::max_pool("", "", window));
  }
};

using avg_pool = basic_pool<pool_kind::average>;
using max_pool = basic_pool<pool_kind::maximum>;

/// `global_avg_pool2d_s8`.
struct global_avg_pool {
  static constexpr std::string_view name = "global_avg_pool";
  static constexpr int input_count = 1;

  TENLAY_KEYED static result<plan::node> node(input_list inputs) noexcept {
    const dims& input = inputs[0].sizes;
    const std::int64_t area = detail::saturating_count(input, detail::smaller(2, input.size()), input.size());
    return detail::int8_node(inputs, plan::global_avg_pool("", ""),
                             detail::check_pool({{1, detail::saturated<index_t>(area)}}));
  }

  TENLAY_KEYED static status run(const call& with) noexcept {
    return global_avg_pool2d_s8(with.input(), with.output(), with.threads());
  }
};

}  // namespace tenlay::net
