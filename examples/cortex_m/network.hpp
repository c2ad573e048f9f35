// A chain of int8 layers whose constants stay in flash, and whose memory is one static arena.
#pragma once

#include <tenlay/ops/conv2d_s8.hpp>
#include <tenlay/ops/linear_s8.hpp>
#include <tenlay/ops/pool2d_s8.hpp>

#include <algorithm>
#include <array>
#include <cstdint>

namespace firmware {

using tenlay::index_t;
using tenlay::status;

enum class layer_kind : std::uint8_t { conv, linear, avg_pool, max_pool };

/// N,C,H,W or O,I,H,W. Every tensor lies with its channels last.
struct shape {
  index_t outer, channels, height, width;

  constexpr index_t row() const { return channels * height * width; }
  constexpr index_t count() const { return outer * row(); }
  constexpr tenlay::dims sizes() const { return {outer, channels, height, width}; }
};

struct layer {
  layer_kind kind;
  shape input, output;
  tenlay::pool2d_params pool;
  tenlay::conv2d_params conv{};
  shape weight_shape{};
  const std::int8_t* weights = nullptr;
  const std::int32_t *bias = nullptr, *multipliers = nullptr, *shifts = nullptr;
};

struct model {
  const char* name;
  const layer* layers;
  int layer_count;
  const std::int8_t *sample_input, *expected_output;

  constexpr const layer* begin() const { return layers; }
  constexpr const layer* end() const { return layers + layer_count; }
};

template <const model&... Models>
struct model_list {};

// A run-time view is over 100 bytes, so each call gets a function of its own, and with that a short stack frame.

template <class Int8>
[[gnu::noinline]] auto erased(Int8* data, const shape& sizes, bool as_rows) {
  using any = std::conditional_t<std::is_const_v<Int8>, tenlay::any_const_view, tenlay::any_view>;
  if (as_rows) return any(tenlay::make_view<tenlay::contiguous<2>>(data, sizes.outer, sizes.row()));
  return any(tenlay::make_view<tenlay::nhwc>(data, sizes.outer, sizes.channels, sizes.height, sizes.width));
}

[[gnu::noinline]] inline tenlay::any_const_view per_channel(const std::int32_t* values, const layer& of) {
  return tenlay::make_view<tenlay::contiguous<1>>(values, of.output.channels);
}

[[gnu::noinline]] inline tenlay::requantization scaling_of(const layer& of) {
  return tenlay::requantization::double_rounding(per_channel(of.multipliers, of), per_channel(of.shifts, of));
}

template <class Operator, class Params>
[[gnu::noinline]] status create(Operator& made, const layer& from, const Params& params) {
  tenlay::result<Operator> created =
      Operator::create_in_place(erased(from.weights, from.weight_shape, from.kind == layer_kind::linear),
                                per_channel(from.bias, from), scaling_of(from), params);
  made = std::move(*created);
  return created.status();
}

template <class Operator>
[[gnu::noinline]] status run(const Operator& made, const layer& from, const std::int8_t* x, std::int8_t* y,
                             tenlay::scratch memory) {
  const bool as_rows = from.kind == layer_kind::linear;
  return made.run(erased(x, from.input, as_rows), erased(y, from.output, as_rows), memory);
}

template <class Pool>
[[gnu::noinline]] status pool(const layer& from, const std::int8_t* x, std::int8_t* y) {
  return run(*Pool::create(from.pool), from, x, y, {});
}

constexpr std::size_t count_of(const model& chain, layer_kind kind) {
  std::size_t count = 0;
  for (const layer& next : chain) count += next.kind == kind ? 1 : 0;
  return count;
}

constexpr index_t largest_tensor(const model& chain) {
  index_t count = 0;
  for (const layer& next : chain) count = std::max({count, next.input.count(), next.output.count()});
  return count;
}

constexpr std::size_t scratch_bytes(const model& chain) {
  std::size_t bytes = 1;
  for (const layer& next : chain) {
    const shape& weights = next.weight_shape;
    if (next.kind == layer_kind::conv)
      bytes =
          std::max(bytes, *tenlay::conv2d_s8::scratch_bound_in_place(weights.sizes(), next.conv, next.input.sizes()));
    if (next.kind == layer_kind::linear)
      bytes = std::max(bytes,
                       *tenlay::linear_s8::scratch_bound_in_place({weights.outer, weights.channels}, next.input.outer));
  }
  return bytes;
}

/// This object is the arena: the operators, two tensors that take turns, and the scratch.
/// Only the kinds of operator that the model has are linked.
template <const model& Model>
class network {
 public:
  /// Checks every layer's constants, once.
  status prepare() {
    auto conv = convs_.begin();
    auto linear = linears_.begin();
    for (const layer& next : Model) {
      const tenlay::conv2d_params& params = next.conv;
      if (is<layer_kind::conv>(next)) TENLAY_TRY(create(*conv++, next, params));
      if (is<layer_kind::linear>(next))
        TENLAY_TRY(create(*linear++, next,
                          tenlay::linear_params{params.input_zero_point, params.output_zero_point, params.clamp}));
    }
    return {};
  }

  std::int8_t* input() { return tensors_[0]; }
  const std::int8_t* output() const { return tensors_[Model.layer_count % 2]; }

  /// Overwrites the input.
  status infer() {
    auto conv = convs_.begin();
    auto linear = linears_.begin();
    const tenlay::scratch memory{scratch_, sizeof(scratch_)};
    std::int8_t* x = tensors_[0];
    std::int8_t* y = tensors_[1];
    for (const layer& next : Model) {
      if (is<layer_kind::conv>(next)) TENLAY_TRY(run(*conv++, next, x, y, memory));
      if (is<layer_kind::linear>(next)) TENLAY_TRY(run(*linear++, next, x, y, memory));
      if (is<layer_kind::avg_pool>(next)) TENLAY_TRY(pool<tenlay::avg_pool2d_s8>(next, x, y));
      if (is<layer_kind::max_pool>(next)) TENLAY_TRY(pool<tenlay::max_pool2d_s8>(next, x, y));
      std::swap(x, y);
    }
    return {};
  }

 private:
  template <layer_kind Kind>
  static constexpr bool is(const layer& next) {
    constexpr bool used = count_of(Model, Kind) > 0;
    return used && next.kind == Kind;
  }

  std::array<tenlay::conv2d_s8, count_of(Model, layer_kind::conv)> convs_;
  std::array<tenlay::linear_s8, count_of(Model, layer_kind::linear)> linears_;
  alignas(4) std::int8_t tensors_[2][largest_tensor(Model)];
  std::byte scratch_[scratch_bytes(Model)];
};

}  // namespace firmware
