#pragma once

#include "tenlay/core/spec/activation.hpp"
#include "tenlay/net/layers/bases.hpp"
#include "tenlay/ops/lookup_s8.hpp"
#include "tenlay/ops/mul_add_s8.hpp"

namespace tenlay::net {

/// An operator on two int8 tensors, from `binary_params`. Use it by a name such as `add`.
template <class Spec>
struct basic_binary : detail::weightless_layer<basic_binary_s8<Spec>> {
  static constexpr std::string_view name{Spec::kind, sizeof(Spec::kind) - sizeof("_s8")};
  static constexpr int input_count = 2;
  using detail::weightless_layer<basic_binary_s8<Spec>>::weightless_layer;

  TENLAY_KEYED result<plan::node> node(input_list inputs) const noexcept {
    return detail::int8_node(inputs, plan::elementwise("", {}), this->storage_bytes().status());
  }

  TENLAY_KEYED static binary_spec spec(const sides& tensors) noexcept {
    return detail::binary_spec_of(Spec::function, tensors.inputs[0], tensors.inputs[1], tensors.output);
  }

  TENLAY_KEYED static status run(const basic_binary_s8<Spec>& made, const call& with) noexcept {
    made.run(detail::unchecked, with.input(0), with.input(1), with.output(), with.threads());
    return {};
  }

  TENLAY_KEYED static status evaluate(const layer& settings, const any_const_view& a, const any_const_view& b,
                                      const any_view& output) noexcept {
    return settings.as<basic_binary>()->create_in_place()->run(a, b, output);
  }
};

/// `add_s8`.
using add = basic_binary<detail::add_spec>;
/// `mul_s8`.
using mul = basic_binary<detail::mul_spec>;

/// `mul_add_s8`, from `mul_add_params`.
struct mul_add : detail::weightless_layer<mul_add_s8> {
  static constexpr std::string_view name = "mul_add";
  static constexpr int input_count = 3;
  using weightless_layer::weightless_layer;

  TENLAY_KEYED result<plan::node> node(input_list inputs) const noexcept {
    return detail::int8_node(inputs, plan::elementwise("", {}), storage_bytes().status());
  }

  /// Every delegate that has a product has a sum, and asks no more of it.
  TENLAY_KEYED static binary_spec spec(const sides& tensors) noexcept { return mul::spec(tensors); }

  TENLAY_KEYED static status run(const mul_add_s8& made, const call& with) noexcept {
    made.run(detail::unchecked, with.input(0), with.input(1), with.input(2), with.output(), with.threads());
    return {};
  }
};

/// `lookup_s8`, from a `byte_table`. `table_of` makes those of activations, clamps and changes of scale.
struct lookup : detail::unary_layer<lookup_s8> {
  static constexpr std::string_view name = "lookup";

  /// @param meant What the table stands for. Only delegates ask.
  TENLAY_KEYED constexpr lookup(const byte_table& table, unary_function meant = {}) noexcept
      : unary_layer(table), function(meant) {}

  TENLAY_KEYED result<plan::node> node(input_list inputs) const noexcept {
    TENLAY_TRY(table_of(params).status());
    TENLAY_TRY(detail::check_dtype(inputs[0].type, params.from).about("input"));
    return plan::custom("", {}, inputs[0].sizes, params.to).with_rows({});
  }

  TENLAY_KEYED unary_spec spec(const sides& tensors) const noexcept { return {function, tensors.inputs[0], params.to}; }

  TENLAY_KEYED static status run(const lookup_s8& made, const call& with) noexcept {
    made.run(detail::unchecked, with.input(), with.output(), with.threads());
    return {};
  }

  unary_function function;
};

}  // namespace tenlay::net
