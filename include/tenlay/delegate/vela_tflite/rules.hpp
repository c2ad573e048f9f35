// The name, sentence and source of each of Vela's rules for a .tflite file.
#pragma once

#include <cstdint>
#include <string_view>

#include "tenlay/delegate/sources.hpp"
#include "tenlay/delegate/verdict.hpp"

namespace tenlay::vela_tflite {

enum class npu : std::uint8_t {
  u55,  ///< Also the U65.
  u85,
};

/// What is amiss with the sizes that a file declares for one operator.
struct declared_sizes {
  bool are_free = false;      ///< A tensor's size other than the first is left open.
  bool are_computed = false;  ///< Its axes, bounds or padding come from arithmetic on sizes.
  bool disagree = false;      ///< An input, as it is declared, does not fit the output.
};

namespace rule {

inline constexpr delegate_rule op{"tflite.op", "Vela lists the operator for this NPU", rule_source::vela};
inline constexpr delegate_rule dtype{
    "tflite.dtype", "tensors are integers of a width that the operator has on this NPU", rule_source::vela};
inline constexpr delegate_rule open_sizes{
    "tflite.open_sizes", "only a tensor's first size is free, and axes, bounds and padding are constants",
    rule_source::vela};
inline constexpr delegate_rule weights{
    "tflite.weights",
    "weights have 8 bits, a channel's absolute weights sum to at most 8323072, and its bias fits in 40 bits",
    rule_source::vela};
inline constexpr delegate_rule stride{"tflite.stride",
                                      "on a U55, a stride is at most 3, unless the operator is not depthwise and its "
                                      "axis has one window, or it is also unpadded and undilated",
                                      rule_source::vela};
inline constexpr delegate_rule tconv{
    "tflite.tconv", "on a U55, a transposed convolution has strides 1,1 or 2,2, or 2 along a single row or column",
    rule_source::vela};
inline constexpr delegate_rule pool{
    "tflite.pool", "a pool's kernel is at most 256 high and 65536 in area, or 8x8 for a padded average",
    rule_source::vela};
inline constexpr delegate_rule matmul{
    "tflite.matmul",
    "on a U55, a product of two variables is of int8, with at most 65536 rows and columns in the second",
    rule_source::vela};
inline constexpr delegate_rule resize_u55{
    "tflite.resize.u55",
    "on a U55, a resize starts from one pixel, changes nothing, or enlarges 2, 4 or 8 times each axis that does not "
    "stay 1; a bilinear one by centers only doubles both",
    rule_source::vela};
inline constexpr delegate_rule resize_u85{
    "tflite.resize.u85",
    "a resize enlarges at most 1024 times, or 2048 unless by centers, and a bilinear one by a power of two",
    rule_source::vela};
inline constexpr delegate_rule extremum{"tflite.extremum", "a minimum or a maximum has one scale and zero point",
                                        rule_source::vela};
inline constexpr delegate_rule mean{"tflite.mean",
                                    "a mean has no batch, is along axes of at most 4096, and takes in the last only if "
                                    "one of the last three sizes is 1",
                                    rule_source::vela};
inline constexpr delegate_rule arg_max{"tflite.arg_max", "on a U55, an arg max is along a last axis of at most 127",
                                       rule_source::vela};
inline constexpr delegate_rule softmax{
    "tflite.softmax", "the two axes before a softmax's last have at most 65536 elements", rule_source::vela};
inline constexpr delegate_rule slice{
    "tflite.slice", "a slice's steps are positive, and 1 except on the two axes before the last", rule_source::vela};
inline constexpr delegate_rule transpose{
    "tflite.transpose",
    "on a U55, a permute of the last three axes alone has sizes of at most 65536, and in any other all but two sizes "
    "multiply to at most that; int32 has fewer permutes",
    rule_source::vela};
inline constexpr delegate_rule misdeclared{
    "tflite.fails.declared",
    "the sizes that the file declares for a concatenation agree, even where they are placeholders, and a reshape keeps "
    "its scale; else Vela refuses the whole file",
    rule_source::vela};
inline constexpr delegate_rule bytes{"tflite.fails.bytes",
                                     "a hard swish or an arg max is of 8 bits; else Vela refuses the whole file",
                                     rule_source::vela};
inline constexpr delegate_rule lowering{
    "tflite.fails.lowering", "Vela can lower what it first takes; else it refuses the whole file", rule_source::vela};

}  // namespace rule

inline namespace TENLAY_ISA_KEY {

constexpr verdict check_sizes(const declared_sizes& declared) noexcept {
  return verdict::require(rule::misdeclared, !declared.disagree) &
         verdict::require(rule::open_sizes, !declared.are_free && !declared.are_computed);
}

/// Whether the verdict means that Vela gives no output at all.
constexpr bool stops_compiler(const verdict& answer) noexcept {
  return answer.rule() == rule::misdeclared.id || answer.rule() == rule::bytes.id || answer.rule() == rule::lowering.id;
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::vela_tflite
