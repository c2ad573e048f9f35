#pragma once

#include "tenlay/net/layers/bases.hpp"
#include "tenlay/ops/matmul_s8.hpp"

namespace tenlay::net {

/// `matmul_s8`, from `binary_params`.
struct matmul : detail::weightless_layer<matmul_s8> {
  static constexpr std::string_view name = "matmul";
  static constexpr int input_count = 2;
  using weightless_layer::weightless_layer;

  TENLAY_KEYED result<plan::node> node(input_list inputs) const noexcept {
    return detail::node_by_operator(*this, inputs, layout_need::planar, inputs[0].sizes, inputs[1].sizes);
  }

  TENLAY_KEYED static matmul_spec spec(const sides& tensors) noexcept { return {tensors.inputs[0], tensors.inputs[1]}; }

  TENLAY_KEYED static std::size_t scratch_bytes(const matmul_s8& made, const call& with) noexcept {
    return made.scratch_bytes(with.input(0), with.input(1), with.output(), with.threads());
  }
  TENLAY_KEYED static status run(const matmul_s8& made, const call& with) noexcept {
    return made.run(with.input(0), with.input(1), with.output(), with.memory(), with.threads());
  }
};

}  // namespace tenlay::net
