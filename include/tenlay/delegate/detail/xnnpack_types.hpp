// The combinations of types for which XNNPACK 75db3c0 has a fully-connected kernel.
#pragma once

#include <cstdint>

#include "tenlay/core/tensor_spec.hpp"
#include "tenlay/delegate/limits.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace xnn {

/// XNNPACK's names. After q: d is dynamic, s static, u unsigned, c by channel and b by block; then the bits.
enum class operand : std::uint8_t { other, f32, f16, bf16, qd8, qs8, qu8, qc2, qc4, qc8, qb4 };

struct fully_connected_kernel {
  operand input;
  operand weights;
  dtype_set biases;
  dtype_set outputs;
};

inline constexpr fully_connected_kernel fully_connected_kernels[] = {
    {operand::f32, operand::f32, {dtype::f32}, {dtype::f32}},
    {operand::f32, operand::f16, {dtype::f32, dtype::f16}, {dtype::f32}},
    {operand::f32, operand::qc4, {dtype::f32}, {dtype::f32}},
    {operand::f32, operand::qc8, {dtype::f32}, {dtype::f32}},
    {operand::f16, operand::f16, {dtype::f32, dtype::f16}, {dtype::f16}},
    {operand::f16, operand::f32, {dtype::f32}, {dtype::f16}},
    {operand::bf16, operand::bf16, {dtype::f32}, {dtype::f32}},
    {operand::qd8, operand::qc2, {dtype::f32}, {dtype::f32, dtype::f16}},
    {operand::qd8, operand::qc4, {dtype::f32}, {dtype::f32, dtype::f16}},
    {operand::qd8, operand::qc8, {dtype::f32}, {dtype::f32, dtype::f16}},
    {operand::qd8, operand::qb4, {dtype::f32}, {dtype::f32, dtype::f16, dtype::bf16}},
    {operand::qs8, operand::qs8, {dtype::i32}, {dtype::i8}},
    {operand::qs8, operand::qc2, {dtype::i32}, {dtype::i8}},
    {operand::qs8, operand::qc4, {dtype::i32}, {dtype::i8}},
    {operand::qs8, operand::qc8, {dtype::i32}, {dtype::i8}},
    {operand::qu8, operand::qu8, {dtype::i32}, {dtype::u8}},
};

constexpr operand activations_of(const tensor_spec& tensor) noexcept {
  if (tensor.packed_bits != 0) return operand::other;
  const bool one_scale = tensor.scales == granularity::per_tensor;
  switch (tensor.type) {
    case dtype::f32: return operand::f32;
    case dtype::f16: return operand::f16;
    case dtype::bf16: return operand::bf16;
    case dtype::u8: return one_scale ? operand::qu8 : operand::other;
    case dtype::i8:
      return tensor.scales == granularity::per_inference ? operand::qd8 : one_scale ? operand::qs8 : operand::other;
    default: return operand::other;
  }
}

constexpr operand weights_of(const tensor_spec& tensor) noexcept {
  if (tensor.type == dtype::i8 && tensor.scales == granularity::per_channel && tensor.scale_axis == 0) {
    return tensor.packed_bits == 2 ? operand::qc2 : tensor.packed_bits == 4 ? operand::qc4 : operand::qc8;
  }
  return tensor.scales == granularity::per_block && tensor.packed_bits == 4 ? operand::qb4 : activations_of(tensor);
}

constexpr bool has_fully_connected(operand input, operand weights, dtype bias, dtype output) noexcept {
  bool found = false;
  for (const fully_connected_kernel& kernel : fully_connected_kernels) {
    found = found || (kernel.input == input && kernel.weights == weights && kernel.biases.contains(bias) &&
                      kernel.outputs.contains(output));
  }
  return found;
}

}  // namespace xnn
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
