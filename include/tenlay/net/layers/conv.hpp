#pragma once

#include "tenlay/net/layers/bases.hpp"
#include "tenlay/ops/conv2d_s8.hpp"

namespace tenlay::net {

/// `conv2d_s8`, from {weights, bias, scaling, params}. An input of sizes N,C,L is an image of height 1.
struct conv : detail::weighted_layer<conv2d_s8, conv2d_params> {
  static constexpr std::string_view name = "conv";
  using weighted_layer::weighted_layer;

  TENLAY_KEYED result<plan::node> node(input_list inputs) const noexcept {
    const dims& input = inputs[0].sizes;
    TENLAY_TRY(
        detail::conv_output_sizes(weights.sizes(), params, input.size() == 3 ? detail::inserted(input, 2, 1) : input)
            .status());
    return detail::int8_node(inputs, plan::conv("", "", weights.size(0), {weights.size(2), weights.size(3)}, params));
  }

  TENLAY_KEYED conv_spec spec(const sides& tensors) const noexcept {
    const dims sizes = tensors.output.sizes.size() == 3 ? detail::erased(weights.sizes(), 2) : weights.sizes();
    auto made = weighted_spec_of<conv_spec>(tensors, sizes, 0, params.weight_zero_point);
    made.params = params;
    return made;
  }

  TENLAY_KEYED result<std::size_t> storage_bytes() const noexcept {
    return conv2d_s8::storage_bytes(weights.sizes(), params);
  }

  TENLAY_KEYED static std::size_t scratch_bytes(const conv2d_s8& made, const call& with) noexcept {
    return with.is_band() ? made.scratch_bytes_for_rows(with.output().sizes(), with.threads())
                          : weighted_layer::scratch_bytes(made, with);
  }
  TENLAY_KEYED static status run(const conv2d_s8& made, const call& with) noexcept {
    return with.is_band() ? made.run_rows(with.input(), with.output(), with.place(), with.memory(), with.threads())
                          : weighted_layer::run(made, with);
  }
};

}  // namespace tenlay::net
