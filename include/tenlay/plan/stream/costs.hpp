// Estimates of instructions, fitted to counts on a Cortex-M55. They only choose between plans.
#pragma once

#include "tenlay/plan/stream/rows.hpp"

namespace tenlay::detail {

struct step_cost {
  std::int64_t whole;      // In one call.
  std::int64_t each_call;  // What a further one adds.
};

/// With no budget, streaming may add this many hundredths. The estimates' own error fits in the rest of a tenth.
inline constexpr std::int64_t usual_added_percent = 9;

inline namespace TENLAY_ISA_KEY {

constexpr std::int64_t cost_of_move(std::int64_t bytes) noexcept { return 60 + bytes / 4; }

constexpr step_cost cost_of(const plan::node& node, const plan::step& step, const dims& input,
                            const dims& output) noexcept {
  constexpr std::int64_t most = std::int64_t{1} << 44;
  const std::int64_t outputs = saturating_count(output);
  // Each call of a resize works out its columns' positions, and reads its first input rows, afresh.
  if (step.kind != plan::op::layout_copy && node.rows.need == plan::row_need::resized) {
    const std::int64_t each_value = node.rows.resize.mode == interpolation::nearest ? 5 : 14;
    const std::int64_t row = smaller(saturating_count(with_height(output, 1)), most);
    return {each_value * smaller(outputs, most), 3000 + 3 * each_value * row};
  }
  const bool is_map = step.kind == plan::op::elementwise || (step.kind == plan::op::custom && input == output);
  if (step.kind == plan::op::layout_copy || node.channels == 0)
    return {5 * larger(outputs, saturating_count(input)), is_map ? 1200 : 3000};

  const std::int64_t inputs = step.kind == plan::op::linear ? input[input.size() - 1] : input[1] / node.conv.groups;
  const std::int64_t depth = saturating_count({inputs, node.kernel.height, node.kernel.width});
  if (inputs > 1 || node.conv.groups == 1) {
    const std::int64_t gathered =
        depth == inputs ? 0 : smaller(saturating_product(outputs / node.channels, depth), most);
    return {smaller(saturating_product(outputs, 4 + depth / 8), most) + gathered * 2 / 3, 400 + 18 * node.channels};
  }
  // A depthwise layer stages again the rows that two bands share.
  const std::int64_t shared_rows = clamped<std::int64_t>(node.kernel.height - node.conv.stride.height, 0, 8);
  return {smaller(saturating_product(outputs, 2 + smaller(depth, most)), most),
          800 + node.channels * (14 + shared_rows * input[input.size() - 1] / 2)};
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
