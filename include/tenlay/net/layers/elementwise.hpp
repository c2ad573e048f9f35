#pragma once

#include "tenlay/net/layers/parts.hpp"
#include "tenlay/ops/add_s8.hpp"

namespace tenlay::net {

/// An operator on two int8 tensors, from its parameters. Use it by a name such as `add`.
template <class Spec>
struct basic_binary : detail::weightless_layer<basic_binary_s8<Spec>> {
  static constexpr std::string_view name{Spec::kind, sizeof(Spec::kind) - sizeof("_s8")};
  static constexpr int input_count = 2;
  using detail::weightless_layer<basic_binary_s8<Spec>>::weightless_layer;

  TENLAY_KEYED result<plan::node> node(input_list inputs) const noexcept {
    return detail::int8_node(inputs, plan::elementwise("", {}), this->storage_bytes().status());
  }

  TENLAY_KEYED static status run(const basic_binary_s8<Spec>& made, const call& with) noexcept {
    return made.run(with.input(0), with.input(1), with.output(), with.threads());
  }
};

/// An activation on its own, such as ReLU. It is half the sum of its input with itself.
struct clamp : detail::weightless_layer<add_s8> {
  static constexpr std::string_view name = "clamp";
  static constexpr int input_count = 1;

  TENLAY_KEYED constexpr explicit clamp(int8_range range) noexcept
      : weightless_layer({1, 0, 1, 0, 2, 0, rounding::fp32, range}) {}

  TENLAY_KEYED result<plan::node> node(input_list inputs) const noexcept {
    return detail::int8_node(inputs, plan::elementwise("", {}), detail::check_clamp(params.clamp));
  }

  TENLAY_KEYED static status run(const add_s8& made, const call& with) noexcept {
    return made.run(with.input(), with.input(), with.output(), with.threads());
  }
};

}  // namespace tenlay::net
