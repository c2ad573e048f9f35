// The step of an embedded layer that has no weights: its operator is created while compiling, and run as a runner
// would.
#pragma once

#include "tenlay/net/detail/operators.hpp"
#include "tenlay/net/embedded.hpp"
#include "tenlay/ops/copy.hpp"

namespace tenlay::detail {

/// A layout copy, or a reshape that is no view.
struct copy_layer {
  TENLAY_KEYED static status run(const net::call& with) noexcept { return copy(with.input(), with.output()); }
};

template <class Layer>
struct embedded_layer {
  typename layer_traits<Layer>::operator_type made;
  const net::operand* operands;
  plan::step step;
  index_t scratch_offset;
  std::size_t scratch_bytes;
};

inline namespace TENLAY_ISA_KEY {

constexpr net::operand operand_at(index_t offset, const void* constant, dtype type, const dims& sizes,
                                  const dims& strides) noexcept {
  return {{unchecked, constant, type, sizes, strides}, offset};
}

/// One whose operands are its inputs, and then its output.
constexpr plan::step step_reading(int input_count) noexcept {
  plan::step step{plan::op::custom, plan::none, {}, input_count, input_count};
  for (int i = 0; i < input_count; ++i) step.inputs[i] = i;
  return step;
}

template <class Layer>
status run_embedded_layer(const void* constants, const index_t* rows, std::byte* arena) noexcept {
  const auto& layer = *static_cast<const embedded_layer<Layer>*>(constants);
  return layer_traits<Layer>::run(
      layer.made,
      {layer.operands, layer.step, arena, {arena + layer.scratch_offset, layer.scratch_bytes}, executor(), rows});
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
