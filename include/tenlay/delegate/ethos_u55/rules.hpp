// The Ethos-U55's rule sets, and the name, sentence and source of each rule.
#pragma once

#include <cstdint>

#include "tenlay/delegate/detail/vela_windows.hpp"
#include "tenlay/delegate/sources.hpp"
#include "tenlay/delegate/verdict.hpp"

namespace tenlay::ethos_u55 {

/// Whom to answer for. The first three reproduce ExecuTorch's partitioner, defects included.
enum class rules : std::uint8_t {
  element_count,   ///< ExecuTorch 87e65ac, before PR 19044.
  axis_product,    ///< ExecuTorch 1cc2d53, with PR 19044. Permutes are as before.
  executorch_1_5,  ///< ExecuTorch cff6f4d.
  vela,            ///< What Arm's compiler places on the NPU, from the TOSA that ExecuTorch would write.
};

namespace rule {

inline constexpr delegate_rule view_int32{"u55.view.int32", "a view that needs a transpose is not of int32",
                                          rule_source::before_19044};
inline constexpr delegate_rule view_numel{"u55.view.numel", "a view that needs a transpose has at most 65536 elements",
                                          rule_source::before_19044};
inline constexpr delegate_rule view_axis_product{
    "u55.view.axis_product", "where a view needs a transpose, its rank - 2 largest sizes multiply to at most 65536",
    rule_source::pr_19044};

inline constexpr delegate_rule permute_native{
    "u55.permute.native",
    "in a transpose that the NPU has an instruction for, N times H, W and C are each at most 65536",
    rule_source::before_19044};
inline constexpr delegate_rule permute_other{
    "u55.permute.other", "a transpose that the NPU has no instruction for has at most 65536 elements",
    rule_source::before_19044};
inline constexpr delegate_rule permute_int32{
    "u55.permute.int32", "an int32 transpose is not one that the NPU supports (this toolchain inverts the test)",
    rule_source::before_19044};
inline constexpr delegate_rule permute_high_rank{
    "u55.permute.high_rank", "a permute of rank 5 or 6 is not of int32 and has at most 65536 elements",
    rule_source::before_19044};
inline constexpr delegate_rule permute_worst_case{"u55.permute.worst_case",
                                                  "a permute is sure to stay whole if its rank - 2 largest sizes "
                                                  "multiply to at most 65536; plan_split gives the pieces",
                                                  rule_source::executorch};
inline constexpr delegate_rule permute_split{
    "u55.permute.split", "cutting one axis at a time brings the rank - 2 largest sizes to a product of at most 65536",
    rule_source::executorch};

inline constexpr delegate_rule dtype_base{
    "u55.dtype.base", "tensors are quantized integers; int64 must first be narrowed", rule_source::executorch};
inline constexpr delegate_rule dtype_move{"u55.dtype.move", "data that is only moved is int8, int16 or int32",
                                          rule_source::executorch};
inline constexpr delegate_rule dtype_table{"u55.dtype.table", "a table lookup, amax or amin is of int8 or int16",
                                           rule_source::executorch};
inline constexpr delegate_rule dtype_conv{
    "u55.dtype.conv", "a convolution has int8 or int16 input, int8 weights and int32 bias", rule_source::executorch};
inline constexpr delegate_rule dtype_matmul{"u55.dtype.matmul", "both inputs of a matmul are int8",
                                            rule_source::executorch};
inline constexpr delegate_rule cast{"u55.cast", "a cast is not from bool or int32, nor to bool",
                                    rule_source::executorch};
inline constexpr delegate_rule op{"u55.op",
                                  "the operator is not bitwise, logical, a comparison, any, where, gather, scatter, "
                                  "index, unfold, grid sample, reflection pad or bilinear resize",
                                  rule_source::executorch};

inline constexpr delegate_rule conv_channels{
    "u55.conv.channels",
    "a convolution has at most 65536 input channels, and a depthwise one at most 65536 rows and columns",
    rule_source::executorch};
inline constexpr delegate_rule conv_kernel{
    "u55.conv.kernel",
    "a kernel's second axis is at most 64, its area at most 4096, and a third axis has size and stride 1",
    rule_source::executorch};
inline constexpr delegate_rule conv_stride{"u55.conv.stride",
                                           "a stride is at most 3, unless its axis is undilated and nothing is padded",
                                           rule_source::executorch};
inline constexpr delegate_rule tconv{
    "u55.tconv",
    "a transposed convolution has strides 1,1 or 2,2, or 2 along a single row or column; the partitioner also wants C, "
    "H and W of at most 65536, and a kernel at most 64 high and 4096 in area",
    rule_source::executorch};
inline constexpr delegate_rule pool_kernel{"u55.pool.kernel", "a pool's kernel is at most 256 wide and 65536 in area",
                                           rule_source::executorch};
inline constexpr delegate_rule pool_shape{"u55.pool.shape",
                                          "a pool's C, H and W are at most 65536, and an average has a batch of 1",
                                          rule_source::executorch};
inline constexpr delegate_rule pool_stride{"u55.pool.stride", "an average pool's strides are at most 3",
                                           rule_source::executorch};
inline constexpr delegate_rule avgpool_pad{
    "u55.avgpool.pad",
    "an average that skips padding, or for the partitioner leaves rows unread, has a kernel of at most 8x8",
    rule_source::executorch};
inline constexpr delegate_rule maxpool_tiled{"u55.maxpool.tiled",
                                             "a max pool's strides are at most 3, unless unpadded windows of at most "
                                             "256x256 tile the input and have at most 65536 rows in all",
                                             rule_source::executorch};
inline constexpr delegate_rule sum{
    "u55.sum",
    "a summed axis, the product of those before it and the product of those after it are each from 1 to 65536",
    rule_source::executorch};
inline constexpr delegate_rule resize{
    "u55.resize", "a resize has a batch of 1, and enlarges both axes 2, 4 or 8 times alike", rule_source::executorch};
inline constexpr delegate_rule flip{"u55.flip", "a flip is of rank 4, along axis 1 or axis 2 alone",
                                    rule_source::executorch};

inline constexpr delegate_rule vela_transpose8{"vela.u55.transpose8",
                                               "each 3-D transpose that Vela makes of a permute has sizes of at most "
                                               "65536; plan_merge or plan_split gives a way round",
                                               rule_source::vela};
inline constexpr delegate_rule vela_transpose32{"vela.u55.transpose32",
                                                "each 3-D int32 transpose that swaps its outer axes has an inner size "
                                                "of at most 16384; plan_merge or plan_split gives a way round",
                                                rule_source::vela};
inline constexpr delegate_rule vela_channels{
    "vela.u55.channels", "a pool, or a group of a convolution, has at most 65536 input channels", rule_source::vela};
inline constexpr delegate_rule vela_kernel{"vela.u55.kernel", "a 3-D convolution's kernel is 1 deep",
                                           rule_source::vela};
inline constexpr delegate_rule vela_stride{
    "vela.u55.stride",
    "a stride is at most 3, unless its axis has one window, or the operator is not depthwise, padded or dilated",
    rule_source::vela};
inline constexpr delegate_rule vela_constant{"vela.u55.constant", "weights and bias are constants", rule_source::vela};
inline constexpr delegate_rule vela_tconv_dtype{"vela.u55.tconv.dtype", "a transposed convolution is of int8",
                                                rule_source::vela};
inline constexpr delegate_rule vela_multiplier{
    "vela.u55.multiplier", "the transpose that interleaves a depthwise multiplier's results has sizes of at most 65536",
    rule_source::vela};
inline constexpr delegate_rule vela_weights{
    "vela.u55.weights", "a channel's absolute weights sum to at most 8323072, and its bias fits in 40 bits",
    rule_source::vela};
inline constexpr delegate_rule vela_pool_dtype{"vela.u55.pool.dtype", "a pool is of int8 or int16", rule_source::vela};
inline constexpr delegate_rule vela_matmul{
    "vela.u55.matmul", "a matmul's second input has at most 65536 matrices, rows and columns", rule_source::vela};
inline constexpr delegate_rule vela_flip{
    "vela.u55.flip", "a flip is not along the last axis, unless the rank is above 4, or is 4 with a batch",
    rule_source::vela};
inline constexpr delegate_rule vela_resize{"vela.u55.resize",
                                           "a resize is nearest, and starts from one pixel, or changes nothing, or has "
                                           "a batch of 1 and enlarges 2, 4 or 8 times each axis that does not stay 1",
                                           rule_source::vela};
inline constexpr delegate_rule vela_arg_max{
    "vela.u55.arg_max", "an arg max is of int8, along a last axis of at most 127, and has no batch", rule_source::vela};

}  // namespace rule
}  // namespace tenlay::ethos_u55
