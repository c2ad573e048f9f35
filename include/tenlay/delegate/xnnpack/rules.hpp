// The XNNPACK partitioner's switches, and the name, sentence and source of each rule.
#pragma once

#include "tenlay/delegate/sources.hpp"
#include "tenlay/delegate/verdict.hpp"

namespace tenlay::xnnpack {

/// The partitioner's switches, with its defaults.
struct options {
  bool enable_bf16 = false;
  bool variable_float_weights = false;  ///< Its `force_non_static_weights_for_f32_linear`.
};

inline constexpr options with_bf16{true, false};

namespace rule {

inline constexpr delegate_rule dtype{
    "xnn.dtype", "a tensor is f32, f16 or quantized int8, or bf16 if enable_bf16 is on", rule_source::executorch};
inline constexpr delegate_rule bf16{"xnn.bf16", "a convolution, a pool, a mean, a resize or a softmax is not of bf16",
                                    rule_source::executorch_1_6};
inline constexpr delegate_rule inputs{
    "xnn.inputs", "an operator's inputs are all quantized or all of one float type, and none is empty",
    rule_source::executorch};
inline constexpr delegate_rule rank{"xnn.rank", "every tensor has at most 6 axes", rule_source::xnnpack};
inline constexpr delegate_rule permute{"xnn.permute", "a permute has at least one axis, and elements of whole bytes",
                                       rule_source::xnnpack};
inline constexpr delegate_rule dim_order{
    "xnn.dim_order", "an input is contiguous or channels-last; any other order is silently read as contiguous",
    rule_source::executorch};
inline constexpr delegate_rule copy{
    "xnn.copy", "a change of dim order keeps the dtype, a clone keeps the order, and a view has at most one size of -1",
    rule_source::executorch};
inline constexpr delegate_rule fc_static{
    "xnn.fc.static",
    "weights and bias are constants, and under dynamic quantization weights are scaled by channel or block",
    rule_source::executorch};
inline constexpr delegate_rule fc_types{
    "xnn.fc.types", "a fully-connected kernel exists for the types of input, weights, bias and output",
    rule_source::xnnpack};
inline constexpr delegate_rule fc_bf16{
    "xnn.fc.bf16", "a bf16 product has f32 bias and output; ExecuTorch converts bf16 ones around it",
    rule_source::xnnpack};
inline constexpr delegate_rule fc_block{
    "xnn.fc.block", "a block is a positive multiple of 32 and divides the input channels, or the export fails",
    rule_source::xnnpack};
inline constexpr delegate_rule fc_block_rank{"xnn.fc.block_rank",
                                             "the input for weights in blocks has at least 2 axes, or the export fails",
                                             rule_source::executorch_1_6};
inline constexpr delegate_rule fc_qb4w{
    "xnn.fc.qb4w", "weights in blocks have 4 bits, a zero point of 0 or 8, and positive normal scales",
    rule_source::xnnpack};
inline constexpr delegate_rule requant{
    "xnn.requant", "scales are positive and normal, and input scale times weight scale over output scale is below 256",
    rule_source::xnnpack};
inline constexpr delegate_rule conv{"xnn.conv",
                                    "a convolution is 1-D or 2-D, keeps its input's type, and has constant weights "
                                    "that are float, or int8 scaled as a whole or by channel",
                                    rule_source::executorch};
inline constexpr delegate_rule conv_dynamic{
    "xnn.conv.dynamic", "a dynamically quantized convolution is 2-D and not depthwise", rule_source::executorch};
inline constexpr delegate_rule tconv{
    "xnn.tconv", "a transposed convolution with per-channel weights has one group, and scales along axis 1",
    rule_source::executorch};
inline constexpr delegate_rule avgpool{
    "xnn.avgpool", "an average pool has no ceil mode or counted padding, and a divisor is the kernel's area",
    rule_source::executorch};
inline constexpr delegate_rule avgpool_divisor{
    "xnn.avgpool.divisor", "an average pool with a divisor has no padding, or its results are wrong",
    rule_source::executorch_1_6};
inline constexpr delegate_rule maxpool{"xnn.maxpool",
                                       "a max pool's stride is at most its kernel, and ceil mode needs static shapes",
                                       rule_source::executorch};
inline constexpr delegate_rule ambiguous_order{
    "xnn.dim_order.ambiguous",
    "a channels-last image that goes in or comes out has several channels and several pixels, or the run fails",
    rule_source::executorch_1_6};
inline constexpr delegate_rule tconv_output_padding{"xnn.tconv.output_padding",
                                                    "output padding is less than the stride, or the run fails",
                                                    rule_source::executorch_1_6};
inline constexpr delegate_rule fc_odd_depth{
    "xnn.fc.odd_depth", "weights of 4 bits have an even depth, or the run crashes or gives wrong results",
    rule_source::executorch_1_6};
inline constexpr delegate_rule op{"xnn.op", "the partitioner lists the operator, or all of its parts",
                                  rule_source::executorch_1_6};
inline constexpr delegate_rule matmul{
    "xnn.matmul", "a matmul's inputs are stacks of matrices, with equal leading sizes", rule_source::executorch_1_6};
inline constexpr delegate_rule mean{
    "xnn.mean", "a mean is over the H and W of a tensor of rank 4, and keeps those axes", rule_source::executorch_1_6};
inline constexpr delegate_rule softmax{"xnn.softmax", "a softmax is along the last axis", rule_source::executorch_1_6};
inline constexpr delegate_rule softmax_order{
    "xnn.softmax.order", "a softmax's input is contiguous, or its results are wrong", rule_source::executorch_1_6};
inline constexpr delegate_rule slice{"xnn.slice", "a slice's steps are 1", rule_source::executorch_1_6};

}  // namespace rule
}  // namespace tenlay::xnnpack
