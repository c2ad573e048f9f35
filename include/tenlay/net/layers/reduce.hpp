#pragma once

#include "tenlay/net/layers/parts.hpp"
#include "tenlay/ops/reduce_s8.hpp"

namespace tenlay::net {

/// `reduce_s8`, from `reduce_params`, and for a position the dtype to give it in.
struct reduce : detail::banded_layer<reduce_s8> {
  static constexpr std::string_view name = "reduce";

  TENLAY_KEYED constexpr explicit reduce(const reduce_params& settings, dtype positions = dtype::i32) noexcept
      : banded_layer(settings), position_type(positions) {}

  TENLAY_KEYED result<plan::node> node(input_list inputs) const noexcept {
    result<plan::node> made = detail::node_by_operator(*this, inputs, layout_need::either, inputs[0].sizes);
    if (detail::sums_images(params, inputs[0].sizes.size())) made->rows.need = plan::row_need::summed;
    if (!detail::gives_position(params.kind)) return made;
    if (position_type != dtype::i64) TENLAY_TRY(detail::check_dtype(position_type, dtype::i32).about("positions"));
    made->type = position_type;
    return made;
  }

  dtype position_type;
};

}  // namespace tenlay::net
