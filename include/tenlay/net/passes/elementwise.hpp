// Joins elementwise steps, each with its own rounding.
#pragma once

#include <utility>

#include "tenlay/net/detail/rewriter.hpp"
#include "tenlay/net/layers/elementwise.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

/// The constant that a tensor is a view of, or none.
inline net::tensor constant_under(const rewriter& edit, net::tensor x) noexcept {
  constexpr int most_views = 4;
  for (int i = 0; i <= most_views; ++i, x = edit.input_of(x)) {
    const plan::op kind = edit.node(x).kind;
    if (kind == plan::op::constant) return x;
    if (kind != plan::op::reshape && kind != plan::op::permute && kind != plan::op::slice) break;
  }
  return {};
}

/// An int8 tensor, as a function of the stored bytes of its root. One constant value has no root.
struct tabled {
  net::tensor root;
  byte_table table;
};

inline tabled as_tabled(const rewriter& edit, net::tensor x) noexcept {
  if (const auto* const layer = edit.as<net::lookup>(x)) return {edit.input_of(x), layer->params};
  const any_const_view& values = edit.facts(constant_under(edit, x)).values;
  if (values.data() == nullptr || values.element_count() != 1) return {x, *table_of(int8_range{-128, 127})};
  const std::int32_t value{*static_cast<const std::int8_t*>(values.data())};
  return {{}, *table_of(int8_range{value, value})};
}

/// Two tables become one, and one that changes nothing goes.
inline result<net::tensor> chain_tables(rewriter& edit, net::tensor at) {
  const auto* const second = edit.as<net::lookup>(at);
  if (second == nullptr) return at;
  const net::tensor input = edit.input_of(at);
  if (const auto* const first = edit.as<net::lookup>(input))
    return edit.add(net::lookup(*chained(first->params, second->params)), {edit.input_of(input)});
  bool is_identity = second->params.from == second->params.to;
  for (int i = 0; i < 256; ++i) is_identity = is_identity && second->params.entries[i] == i;
  return is_identity ? input : at;
}

/// An operator on two functions of one tensor, such as x * logistic(x) or x + 3, is run once on every value.
inline result<net::tensor> tabulate_pair(rewriter& edit, net::tensor at) {
  if (edit.facts(at).evaluate == nullptr) return at;
  const tabled a = as_tabled(edit, edit.input_of(at, 0));
  const tabled b = as_tabled(edit, edit.input_of(at, 1));
  const net::tensor root{larger(a.root.node, b.root.node)};
  const bool have_one_root = a.root.node == b.root.node || smaller(a.root.node, b.root.node) == plan::none;
  if (!have_one_root || edit.facts(root).sizes != edit.facts(at).sizes) return at;
  byte_table both{{}, edit.facts(root).type};
  const auto entries = [](const byte_table& table) {
    return any_view(unchecked, const_cast<std::uint8_t*>(table.entries), dtype::i8, {256}, {1});
  };
  TENLAY_TRY(edit.facts(at).evaluate(edit.layer_of(at), entries(a.table), entries(b.table), entries(both)));
  return edit.add(net::lookup(both), {root});
}

/// A table that only clamps narrows the clamp of the int8 layer before it.
template <class Layer>
result<net::tensor> join_clamping_table(rewriter& edit, net::tensor at) {
  const auto* const table = edit.as<net::lookup>(at);
  const net::tensor x = edit.input_of(at);
  const Layer* const before = table == nullptr ? nullptr : edit.as<Layer>(x);
  if (before == nullptr || !edit.has_one_reader(x) || table->params.to != dtype::i8) return at;
  const auto entry = [&](std::int32_t value) -> std::int32_t {
    return static_cast<std::int8_t>(table->params.entries[static_cast<std::uint8_t>(value)]);
  };
  const int8_range own = before->params.clamp;
  const int8_range both{entry(own.low), entry(own.high)};
  bool only_clamps = own.low <= own.high && both.low <= both.high;
  for (std::int32_t value = larger(own.low, -128); only_clamps && value <= smaller(own.high, 127); ++value)
    only_clamps = entry(value) == clamped(value, both.low, both.high);
  if (!only_clamps) return at;
  Layer joined = *before;
  joined.params.clamp = both;
  return Layer::input_count == 1 ? edit.add(joined, {edit.input_of(x)})
                                 : edit.add(joined, {edit.input_of(x), edit.input_of(x, 1)});
}

/// What is left of a batch norm that no convolution could take.
inline result<net::tensor> join_mul_and_add(rewriter& edit, net::tensor at) {
  const auto* const sum = edit.as<net::add>(at);
  for (std::size_t side = 0; sum != nullptr && side < 2; ++side) {
    const net::tensor multiplied = edit.input_of(at, side);
    const net::tensor offsets = edit.input_of(at, 1 - side);
    const auto* const product = edit.as<net::mul>(multiplied);
    if (product == nullptr || !edit.has_one_reader(multiplied) ||
        edit.facts(multiplied).sizes != edit.facts(at).sizes || constant_under(edit, offsets).node == plan::none)
      continue;
    mul_add_params both{product->params, sum->params};
    if (side == 1)
      std::swap(both.sum.a_scale, both.sum.b_scale), std::swap(both.sum.a_zero_point, both.sum.b_zero_point);
    return edit.add(net::mul_add(both), {edit.input_of(multiplied, 0), edit.input_of(multiplied, 1), offsets});
  }
  return at;
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
