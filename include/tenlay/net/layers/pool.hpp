#pragma once

#include "tenlay/net/layers/bases.hpp"
#include "tenlay/ops/pool2d_s8.hpp"
#include "tenlay/ops/reduce_s8.hpp"

namespace tenlay::net {

/// From `pool2d_params`. Use it as `avg_pool` or `max_pool`.
template <pool_kind Kind>
struct basic_pool : detail::banded_layer<basic_pool2d_s8<Kind>> {
  static constexpr std::string_view name = Kind == pool_kind::average ? "avg_pool" : "max_pool";
  using detail::banded_layer<basic_pool2d_s8<Kind>>::banded_layer;

  TENLAY_KEYED result<plan::node> node(input_list inputs) const noexcept {
    const pool2d_params& window = this->params;
    return detail::int8_node(
        inputs, Kind == pool_kind::average ? plan::avg_pool("", "", window) : plan::max_pool("", "", window));
  }

  TENLAY_KEYED pool_spec spec(const sides& tensors) const noexcept {
    return {Kind, detail::as_image_spec(tensors.inputs[0]), this->params};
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

  TENLAY_KEYED static reduce_spec spec(const sides& tensors) noexcept {
    return {reduction::mean, detail::as_image_spec(tensors.inputs[0]), {2, 3}};
  }

  TENLAY_KEYED static status run(const call& with) noexcept {
    return with.is_band() ? add_rows(with) : global_avg_pool2d_s8(with.input(), with.output(), with.threads());
  }

 private:
  /// Totals are carried as a sum's are, and then rounded as a pool's.
  TENLAY_KEYED TENLAY_NOINLINE static status add_rows(const call& with) noexcept {
    const any_const_view input = with.input();
    const any_view output = with.output();
    const band place = with.place();
    auto* const totals = static_cast<std::int32_t*>(with.memory().data);
    detail::run_reduce(detail::choose(detail::reduce_kernels(), detail::total_kind::sum), {reduction::sum, {2, 3}},
                       input, output, {totals, 1, place.first_row == 0, false}, with.threads());
    if (place.first_row + input.size(2) != place.input_height) return {};
    const auto area = static_cast<std::int32_t>(place.input_height * input.size(3));
    auto* const out = static_cast<std::int8_t*>(output.data());
    for (index_t c = 0; c < output.size(1); ++c)
      out[c * output.stride(1)] = static_cast<std::int8_t>((totals[c] + (totals[c] > 0 ? area : -area) / 2) / area);
    return {};
  }
};

}  // namespace tenlay::net
