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
  const net::operand* operands;  // Its inputs, and then its output.
  int input_count;
  index_t scratch_offset;
  std::size_t scratch_bytes;
};

inline namespace TENLAY_ISA_KEY {

constexpr net::operand operand_at(index_t offset, const void* constant, dtype type, const dims& sizes,
                                  const dims& strides) noexcept {
  return {{unchecked, constant, type, sizes, strides}, offset};
}

template <class Layer>
status run_embedded_layer(const void* constants, std::byte* arena) noexcept {
  const auto& layer = *static_cast<const embedded_layer<Layer>*>(constants);
  plan::step step{};
  for (; step.input_count < layer.input_count; ++step.input_count) step.inputs[step.input_count] = step.input_count;
  step.output = step.input_count;
  return layer_traits<Layer>::run(
      layer.made, {layer.operands, step, arena, {arena + layer.scratch_offset, layer.scratch_bytes}, executor()});
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
