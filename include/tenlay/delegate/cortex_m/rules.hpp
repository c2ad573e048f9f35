// The Cortex-M backend's layout contracts, and the name, sentence and source of each rule.
#pragma once

#include <cstdint>

#include "tenlay/delegate/sources.hpp"
#include "tenlay/delegate/verdict.hpp"

namespace tenlay::cortex_m {

/// How a kernel wants its channels-last data described. Breaking either of the first two fails at run time, with error
/// 0x12.
enum class layout : std::uint8_t {
  legacy,           ///< Sizes N,C,H,W in dim order 0,2,3,1.
  nhwc,             ///< Sizes N,H,W,C in dim order 0,1,2,3: the `_nhwc` kernels.
  explicit_copies,  ///< Contiguous N,C,H,W, as under `use_explicit_layout`: the backend transposes round those.
};

/// The vector instructions that CMSIS-NN is built for.
enum class extension : std::uint8_t {
  scalar,
  dsp,  ///< Cortex-M4, M7, M33 and M35P.
  mve,  ///< Cortex-M55 and M85.
};

namespace rule {

inline constexpr delegate_rule dtype{"cm.dtype", "activations are int8 with one static scale", rule_source::executorch};
inline constexpr delegate_rule layout_legacy{
    "cm.layout.legacy",
    "a tensor has rank 4, and dim order 0,2,3,1 unless C is 1 or H and W are; else the kernel fails with 0x12",
    rule_source::executorch};
inline constexpr delegate_rule layout_nhwc{
    "cm.layout.nhwc", "a tensor of sizes N,H,W,C has exactly dim order 0,1,2,3; else the kernel fails with 0x12",
    rule_source::executorch_1_6};
inline constexpr delegate_rule layout_explicit{"cm.layout.explicit",
                                               "under use_explicit_layout an image is contiguous, or the export fails",
                                               rule_source::executorch_1_6};
inline constexpr delegate_rule layout_declared{
    "cm.layout.declared",
    "a convolution's input is not declared contiguous where it lies the same in both orders and its output does not; "
    "exporting it as channels-last moves nothing",
    rule_source::executorch_1_6};
inline constexpr delegate_rule conv{
    "cm.conv",
    "a convolution has constant symmetric int8 weights, scaled as a whole or by output channel, and int32 bias",
    rule_source::executorch};
inline constexpr delegate_rule conv_groups{"cm.conv.groups", "the groups divide the input and the output channels",
                                           rule_source::cmsis_nn};
inline constexpr delegate_rule conv_uint16{
    "cm.conv.uint16", "a convolution's sizes, kernel, padding and stride are at most 65535, or they wrap silently",
    rule_source::cmsis_nn};
inline constexpr delegate_rule tconv{
    "cm.tconv", "a transposed convolution is 2-D, and has one group, and no dilation or output padding",
    rule_source::executorch};
inline constexpr delegate_rule linear{
    "cm.linear", "a linear layer has constant symmetric int8 weights with one scale, and int32 bias",
    rule_source::executorch};
inline constexpr delegate_rule avgpool{"cm.avgpool",
                                       "an average pool has no divisor of its own, and keeps its input's quantization",
                                       rule_source::executorch};
inline constexpr delegate_rule maxpool{
    "cm.maxpool",
    "a max pool has no dilation or ceil mode, and keeps its input's zero point, and its scale to within 1e-6",
    rule_source::executorch};
inline constexpr delegate_rule add{
    "cm.add", "add, sub and mul take equal sizes, or a channels-last tensor of rank 4 and one of sizes 1,C,1,1",
    rule_source::executorch};
inline constexpr delegate_rule add_order{
    "cm.add.order", "operands of equal sizes lie in the same order, because the kernel pairs them by address",
    rule_source::executorch};
inline constexpr delegate_rule add_shift{"cm.add.shift", "an add's shifts are from -31 to 31, or the kernel aborts",
                                         rule_source::executorch};
inline constexpr delegate_rule transpose{"cm.transpose", "a permute has rank 1 to 4 and a contiguous input",
                                         rule_source::executorch};
inline constexpr delegate_rule transpose_identity{
    "cm.transpose.identity",
    "a permute of rank 2 or 4 is not the identity, which the kernel may transpose all the same", rule_source::cmsis_nn};
inline constexpr delegate_rule op{"cm.op",
                                  "CMSIS-NN has a kernel for the operator; ExecuTorch's portable ones run the rest",
                                  rule_source::executorch_1_6};
inline constexpr delegate_rule matmul{"cm.matmul", "a matmul's inputs are stacks of matrices, with equal leading sizes",
                                      rule_source::executorch_1_6};
inline constexpr delegate_rule div{"cm.div", "a quotient is of int8 or int16, of equal sizes",
                                   rule_source::executorch_1_6};
inline constexpr delegate_rule extremum{
    "cm.extremum", "a minimum or a maximum has at most 4 axes and one scale, and broadcasts only contiguous tensors",
    rule_source::executorch};
inline constexpr delegate_rule pad{"cm.pad", "a border is of one value, round a tensor of rank 1 to 4",
                                   rule_source::executorch_1_6};
inline constexpr delegate_rule mean{"cm.mean", "a mean is over the H and W of a tensor of rank 4",
                                    rule_source::executorch_1_6};
inline constexpr delegate_rule softmax{
    "cm.softmax", "a softmax is along the last axis, or along C if the rank is 4 and C is 1 or H and W are",
    rule_source::executorch_1_6};
inline constexpr delegate_rule softmax_kernel{
    "cm.softmax.kernel", "a softmax is along the last axis of a contiguous tensor, since the kernel reads it so",
    rule_source::executorch};
inline constexpr delegate_rule clamp{"cm.clamp",
                                     "a clamp is the only reader of a convolution, a linear layer, an add, a sub or a "
                                     "max pool, and a hard sigmoid or swish of one of the first two",
                                     rule_source::executorch_1_6};

}  // namespace rule

}  // namespace tenlay::cortex_m
