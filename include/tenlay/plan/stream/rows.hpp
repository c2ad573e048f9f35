// Finds which steps can take bands of rows, and which buffers hold their rows one after another.
#pragma once

#include "tenlay/plan/detail/graph.hpp"
#include "tenlay/plan/detail/lists.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

/// Its inputs, and then its output.
constexpr int operand_of(const plan::step& step, int index) noexcept {
  return index < step.input_count ? step.inputs[index] : step.output;
}

/// The size of the last axis but one, which is where an input that broadcasts to N,C,H,W has its rows.
constexpr index_t height_of(const dims& sizes) noexcept {
  return sizes.size() < 2 ? 0 : static_cast<index_t>(sizes[sizes.size() - 2]);
}

constexpr std::int64_t row_stride_bytes(const plan::planned_tensor& tensor) noexcept {
  return tensor.strides()[tensor.sizes.size() - 2] * size_of(tensor.type);
}

/// 0 unless each of its rows is within one of so many bytes, into which they divide its buffer.
constexpr std::int64_t row_bytes_in(const plan::planned_tensor& tensor, std::int64_t buffer_bytes) noexcept {
  if (tensor.sizes.size() != 4 || buffer_bytes % tensor.sizes[row_axis] != 0) return 0;
  const std::int64_t bytes = buffer_bytes / tensor.sizes[row_axis];
  const dims strides = tensor.strides();
  std::int64_t end = tensor.offset + size_of(tensor.type);
  for (const int axis : {0, 1, 3})
    end += larger<std::int64_t>((tensor.sizes[axis] - 1) * strides[axis], 0) * size_of(tensor.type);
  return end <= bytes && (tensor.sizes[row_axis] == 1 || row_stride_bytes(tensor) == bytes) ? bytes : 0;
}

template <std::size_t Capacity>
constexpr step_rows rows_of_step(const plan::node& node, const plan::step& step,
                                 const schedule<Capacity>& made) noexcept {
  const plan::planned_tensor& output = made.tensors[step.output];
  const plan::row_rule rule = rules_of(step.kind).rows(node);
  const bool sums = rule.need == plan::row_need::summed;
  if (step.input_count == 0) return {};
  const dims& image = sums ? made.tensors[step.inputs[0]].sizes : output.sizes;
  if (made.tensors[step.inputs[0]].sizes.size() != 4 && image.size() != 4) return {};
  if (image.size() < 2 || (sums && image[0] != 1)) return {};
  step_rows found{rule, height_of(image), static_cast<index_t>(image[image.size() - 1])};
  for (int i = 0; i < step.input_count; ++i) {
    const plan::planned_tensor& input = made.tensors[step.inputs[i]];
    found.input_height = larger(found.input_height, height_of(input.sizes));
    // Operators can tell two parts of a concatenation apart only where both have the same rows.
    if (input.buffer == output.buffer && step.kind != plan::op::concatenate) return {};
  }
  const bool overflows =
      (checked(found.height) * rule.window.stride + rule.window.span + rule.window.before).overflowed();
  return overflows || found.input_height == 0 ? step_rows() : found;
}

/// Fills `rows` and `wholes`.
template <std::size_t Capacity>
constexpr status find_rows(const graph<Capacity>& network, schedule<Capacity>& made) noexcept {
  constexpr std::int64_t not_yet_seen = -1;
  TENLAY_TRY(made.rows.reserve(made.steps.size()));
  TENLAY_TRY(made.wholes.reserve(made.buffers.size()));
  for (const plan::buffer& next : made.buffers) made.wholes.push({next.bytes, not_yet_seen, next.first, next.last});
  for (const plan::step& step : made.steps) {
    const step_rows& own = made.rows[made.rows.push(rows_of_step(network.node(step.node), step, made))];
    for (int i = 0; i <= step.input_count; ++i) {
      const bool is_output = i == step.input_count;
      const plan::planned_tensor& tensor = made.tensors[operand_of(step, i)];
      // A step that takes whole tensors is in no run, so how it sees a buffer makes no difference.
      if (tensor.buffer == plan::none || own.rule.need == plan::row_need::all) continue;
      whole_buffer& whole = made.wholes[tensor.buffer];
      const bool is_banded =
          is_output ? own.rule.need != plan::row_need::summed : height_of(tensor.sizes) == own.input_height;
      const std::int64_t bytes = is_banded ? row_bytes_in(tensor, whole.bytes) : 0;
      whole.row_bytes = whole.row_bytes == not_yet_seen || whole.row_bytes == bytes ? bytes : 0;
    }
  }
  for (whole_buffer& whole : made.wholes) whole.row_bytes = larger<std::int64_t>(whole.row_bytes, 0);
  return {};
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
