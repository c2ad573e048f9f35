#pragma once

#include "tenlay/net/layers/parts.hpp"
#include "tenlay/ops/reduce_s8.hpp"

namespace tenlay::net {

/// `reduce_s8`, from `reduce_params`, and for a position the dtype to give it in.
struct reduce : detail::unary_layer<reduce_s8> {
  static constexpr std::string_view name = "reduce";

  TENLAY_KEYED constexpr explicit reduce(const reduce_params& settings, dtype positions = dtype::i32) noexcept
      : unary_layer(settings), position_type(positions) {}

  TENLAY_KEYED result<plan::node> node(input_list inputs) const noexcept {
    result<plan::node> made = detail::node_by_operator(*this, inputs, layout_need::either, inputs[0].sizes);
    if (detail::sums_images(params, inputs[0].sizes.size())) made->rows.need = plan::row_need::summed;
    if (detail::keeps_pixels(params, inputs[0].sizes.size())) made->rows.need = plan::row_need::window;
    if (!detail::gives_position(params.kind)) return made;
    if (position_type != dtype::i64) TENLAY_TRY(detail::check_dtype(position_type, dtype::i32).about("positions"));
    made->type = position_type;
    return made;
  }

  TENLAY_KEYED reduce_spec spec(const sides& tensors) const noexcept {
    const tensor_spec& input = tensors.inputs[0];
    return {params.kind, input, detail::reduced_axes(params.axes, input.sizes.size()), params.keep_axes};
  }

  TENLAY_KEYED static status run(const reduce_s8& made, const call& with) noexcept {
    const any_const_view input = with.input();
    const any_view output = with.output();
    return with.sums_rows() ? made.run_rows(input, output, with.place(), with.memory(), with.threads())
                            : made.run(input, output, with.threads());
  }

  dtype position_type;
};

}  // namespace tenlay::net
