// A chain of int8 layers whose constants stay in flash, and whose memory is one static arena.
#pragma once

#include <tenlay/ops/conv2d_s8.hpp>
#include <tenlay/ops/pool2d_s8.hpp>

#include <algorithm>
#include <array>
#include <cstdint>

namespace firmware {

using tenlay::index_t;
using tenlay::status;

/// A linear layer is a 1x1 convolution of a one-pixel image.
enum class layer_kind : std::uint8_t { conv, avg_pool, max_pool };

/// N,C,H,W or O,I,H,W. Every tensor lies with its channels last.
struct shape {
  index_t outer, channels, height, width;

  constexpr index_t count() const { return outer * channels * height * width; }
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
[[gnu::noinline]] auto erased(Int8* data, const shape& sizes) {
  using any = std::conditional_t<std::is_const_v<Int8>, tenlay::any_const_view, tenlay::any_view>;
  return any(tenlay::make_view<tenlay::nhwc>(data, sizes.outer, sizes.channels, sizes.height, sizes.width));
}

[[gnu::noinline]] inline tenlay::any_const_view per_channel(const std::int32_t* values, const layer& of) {
  return tenlay::make_view<tenlay::contiguous<1>>(values, of.output.channels);
}

[[gnu::noinline]] inline tenlay::requantization scaling_of(const layer& of) {
  return tenlay::requantization::double_rounding(per_channel(of.multipliers, of), per_channel(of.shifts, of));
}

[[gnu::noinline]] inline status create(tenlay::conv2d_s8& made, const layer& from) {
  auto created = tenlay::conv2d_s8::create_in_place(erased(from.weights, from.weight_shape),
                                                    per_channel(from.bias, from), scaling_of(from), from.conv);
  made = std::move(*created);
  return created.status();
}

template <class Operator>
[[gnu::noinline]] status run(const Operator& made, const layer& from, const std::int8_t* x, std::int8_t* y,
                             tenlay::scratch memory) {
  return made.run(erased(x, from.input), erased(y, from.output), memory);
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
    if (next.kind != layer_kind::conv) continue;
    bytes = std::max(
        bytes, *tenlay::conv2d_s8::scratch_bound_in_place(next.weight_shape.sizes(), next.conv, next.input.sizes()));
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
    for (const layer& next : Model) {
      if (is<layer_kind::conv>(next)) TENLAY_TRY(create(*conv++, next));
    }
    return {};
  }

  std::int8_t* input() { return tensors_[0]; }
  const std::int8_t* output() const { return tensors_[Model.layer_count % 2]; }

  /// Overwrites the input.
  status infer() {
    auto conv = convs_.begin();
    const tenlay::scratch memory{scratch_, sizeof(scratch_)};
    std::int8_t* x = tensors_[0];
    std::int8_t* y = tensors_[1];
    for (const layer& next : Model) {
      if (is<layer_kind::conv>(next)) TENLAY_TRY(run(*conv++, next, x, y, memory));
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
  alignas(4) std::int8_t tensors_[2][largest_tensor(Model)];
  std::byte scratch_[scratch_bytes(Model)];
};

}  // namespace firmware
