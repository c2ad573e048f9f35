// What ExecuTorch's Arm backend asks whichever NPU it targets.
#pragma once

#include "tenlay/delegate/limits.hpp"
#include "tenlay/delegate/well_formed.hpp"

namespace tenlay::arm_backend::rule {

inline constexpr delegate_rule rank{"arm.rank", "every tensor has at most 6 axes", rule_source::executorch};
inline constexpr delegate_rule conv_output_padding{
    "arm.conv.output_padding", "only a transposed convolution has output padding", rule_source::executorch};
inline constexpr delegate_rule tconv{"arm.tconv",
                                     "a transposed convolution is 2-D, undilated, padded by less than its kernel, and "
                                     "has no per-channel weights if grouped",
                                     rule_source::executorch};
inline constexpr delegate_rule maxpool_dilation{"arm.maxpool.dilation",
                                                "a dilated axis of a max pool has stride 1, unless the output is 1x1",
                                                rule_source::executorch};
inline constexpr delegate_rule arg_min{"arm.arg_min", "a position is a maximum's, since TOSA has no other",
                                       rule_source::tosa};

}  // namespace tenlay::arm_backend::rule

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

inline constexpr int arm_rank_limit = 6;

constexpr verdict check_arm_rank(const dims& sizes) noexcept {
  return verdict::at_most(arm_backend::rule::rank, sizes.size(), arm_rank_limit);
}

/// Vela takes a transposed convolution of one row as well, where the partitioner wants rank 4.
constexpr verdict check_arm_conv(const conv_spec& conv) noexcept {
  if (!conv.transposed) {
    return verdict::at_most(arm_backend::rule::conv_output_padding,
                            larger(conv.output_padding.height, conv.output_padding.width), 0);
  }
  const auto check_axis = [](const sliding_axis& axis) {
    return verdict::at_most(arm_backend::rule::tconv, axis.dilation, 1) &
           verdict::at_most(arm_backend::rule::tconv, larger(axis.before, axis.after), axis.kernel - 1);
  };
  return verdict::at_most(arm_backend::rule::tconv, conv.input.sizes.size(), 4) & check_axis(rows_of(conv)) &
         check_axis(columns_of(conv)) &
         verdict::require(arm_backend::rule::tconv,
                          conv.params.groups == 1 || conv.weights.scales != granularity::per_channel);
}

constexpr verdict check_arm_pool(const pool_spec& pool) noexcept {
  if (rows_of(pool).output() == 1 && columns_of(pool).output() == 1) return {};
  const auto check_axis = [](const sliding_axis& axis) {
    return axis.dilation == 1 ? verdict() : verdict::at_most(arm_backend::rule::maxpool_dilation, axis.stride, 1);
  };
  return check_axis(rows_of(pool)) & check_axis(columns_of(pool));
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
