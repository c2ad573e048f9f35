// The limits of TOSA's level 8K, which every conforming implementation must reach. They say nothing about dtypes.
#pragma once

#include <cstdint>
#include <numeric>

#include "tenlay/delegate/limits.hpp"
#include "tenlay/delegate/well_formed.hpp"

namespace tenlay::tosa_8k {
namespace rule {

inline constexpr delegate_rule rank{"tosa.8k.rank", "every tensor has at most 6 axes", rule_source::tosa};
inline constexpr delegate_rule size{"tosa.8k.size", "every tensor has from 1 to 2^31 - 1 bytes", rule_source::tosa};
inline constexpr delegate_rule kernel{
    "tosa.8k.kernel", "on each axis, kernel times dilation and each pad are at most 8192", rule_source::tosa};
inline constexpr delegate_rule stride{"tosa.8k.stride", "each stride is at most 8192", rule_source::tosa};
inline constexpr delegate_rule misc{
    "tosa.8k.misc",
    "a resize enlarges at most 256 times, a list has at most 64 tensors, and control flow nests at most 6 deep",
    rule_source::tosa};
inline constexpr delegate_rule conv_exact{
    "tosa.conv.exact", "the distance that a convolution's window moves is a multiple of its stride", rule_source::tosa};
inline constexpr delegate_rule avgpool_pad{
    "tosa.avgpool.pad",
    "a pool's pads are smaller than its kernel, and the distance that its window moves is a multiple of its stride",
    rule_source::tosa};
inline constexpr delegate_rule resize{"tosa.resize",
                                      "a resize's sides are below 16384, it shrinks less than 16 times, and its ratio "
                                      "in lowest terms has a numerator of at most 1024",
                                      rule_source::tosa};

}  // namespace rule

}  // namespace tenlay::tosa_8k

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace tosa {

namespace rule = tosa_8k::rule;

/// The limit on a dilated kernel's side, and on a stride.
inline constexpr std::int64_t longest_window = 8192;

constexpr verdict check_level(const dims& sizes, dtype type) noexcept {
  const std::int64_t bytes = saturating_product(saturating_count(sizes), size_of(type));
  return verdict::at_most(rule::rank, sizes.size(), 6) &
         (bytes == 0 ? verdict::reject(rule::size, 0, 1) : verdict::at_most(rule::size, bytes, INT32_MAX));
}

constexpr verdict check_level(const sliding_axis& axis) noexcept {
  const std::int64_t reach = larger(saturating_product(axis.kernel, axis.dilation), larger(axis.before, axis.after));
  return verdict::at_most(rule::kernel, reach, longest_window) &
         verdict::at_most(rule::stride, axis.stride, longest_window);
}

/// A convolution's output is its accumulators, before they are rescaled.
constexpr verdict check_tensors(const conv_spec& conv) noexcept {
  const dtype sums = conv.input.type == dtype::i16   ? dtype::i64
                     : size_of(conv.input.type) == 1 ? dtype::i32
                                                     : conv.input.type;
  return check_level(conv.input.sizes, conv.input.type) & check_level(conv.weights.sizes, conv.weights.type) &
         check_level(output_sizes(conv), sums);
}

constexpr verdict check_tensors(const pool_spec& pool) noexcept {
  const auto check_pads = [](const sliding_axis& axis) {
    return verdict::at_most(rule::avgpool_pad, larger(axis.before, axis.after), axis.kernel - 1);
  };
  return check_level(pool.input.sizes, pool.input.type) & check_pads(rows_of(pool)) & check_pads(columns_of(pool)) &
         check_level(output_sizes(pool), pool.input.type);
}

/// Vela does not test these.
template <class Spec>
constexpr verdict check_window(const Spec& spec) noexcept {
  return check_level(rows_of(spec)) & check_level(columns_of(spec));
}

/// A resize's ratio along one axis, in lowest terms.
struct ratio {
  std::int64_t up, down;

  constexpr ratio(std::int64_t output, std::int64_t input) noexcept
      : up(output / std::gcd(output, input)), down(input / std::gcd(output, input)) {}
};

/// As ExecuTorch derives it. It has no nearest resize that lines the corners up.
constexpr ratio ratio_of(const resize_spec& resize, int axis) noexcept {
  const std::int64_t input = resize.input.sizes[axis];
  const std::int64_t output = axis == 2 ? resize.output.height : resize.output.width;
  const bool by_corners = resize.mode == interpolation::bilinear && resize.sampling == sampling::corners;
  const std::int64_t ends = by_corners && smaller(input, output) > 1 ? 1 : 0;
  return {output - ends, input - ends};
}

/// What TOSA asks at any level. ExecuTorch doubles both terms of a ratio, which halves the limit of 2048.
constexpr verdict check_resize_terms(const resize_spec& resize) noexcept {
  const dims& input = resize.input.sizes;
  const std::int64_t side =
      larger(larger(input[2], input[3]), std::int64_t{larger(resize.output.height, resize.output.width)});
  verdict worst = verdict::at_most(rule::resize, side, 16383);
  for (const int axis : {2, 3}) {
    const ratio scale = ratio_of(resize, axis);
    worst = worst & verdict::at_most(rule::resize, scale.up, 1024) &
            verdict::at_most(rule::resize, scale.down / scale.up, 15);
  }
  return worst;
}

constexpr tensor_spec output_of(const resize_spec& resize) noexcept {
  return {{resize.input.sizes[0], resize.input.sizes[1], resize.output.height, resize.output.width}, resize.input.type};
}

/// An exporter mends this by trimming the padding or the input.
template <class Spec>
constexpr verdict check_exact(const delegate_rule& broken, const Spec& spec) noexcept {
  const sliding_axis y = rows_of(spec);
  const sliding_axis x = columns_of(spec);
  return verdict::multiple_of(broken, y.travel(), y.stride, outcome::needs_rewriting) &
         verdict::multiple_of(broken, x.travel(), x.stride, outcome::needs_rewriting);
}

}  // namespace tosa
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

namespace tenlay::tosa_8k {
inline namespace TENLAY_ISA_KEY {

constexpr verdict check_tensor(const tensor_spec& tensor) noexcept {
  TENLAY_RETURN_UNLESS_ACCEPTED(check_well_formed(tensor));
  return detail::tosa::check_level(tensor.sizes, tensor.type);
}

constexpr verdict check_view(const tensor_spec& input, const dims& output) noexcept {
  TENLAY_RETURN_UNLESS_ACCEPTED(check_well_formed_view(input, output));
  return detail::tosa::check_level(input.sizes, input.type) & detail::tosa::check_level(output, input.type);
}

constexpr verdict check_permute(const tensor_spec& input, const dims& permutation) noexcept {
  TENLAY_RETURN_UNLESS_ACCEPTED(check_well_formed_permute(input, permutation));
  return detail::tosa::check_level(input.sizes, input.type);
}

constexpr verdict check_conv(const conv_spec& conv) noexcept {
  TENLAY_RETURN_UNLESS_ACCEPTED(check_well_formed(conv));
  const std::int64_t depth = conv.input.sizes.size() == 5 ? conv.weights.sizes[2] : 1;
  return detail::tosa::check_tensors(conv) & detail::tosa::check_window(conv) &
         verdict::at_most(rule::kernel, depth, detail::tosa::longest_window) &
         (conv.transposed ? verdict() : detail::tosa::check_exact(rule::conv_exact, conv));
}

constexpr verdict check_pool(const pool_spec& pool) noexcept {
  TENLAY_RETURN_UNLESS_ACCEPTED(check_well_formed(pool));
  return detail::tosa::check_tensors(pool) & detail::tosa::check_window(pool) &
         detail::tosa::check_exact(rule::avgpool_pad, pool);
}

constexpr verdict check_resize(const resize_spec& resize) noexcept {
  TENLAY_RETURN_UNLESS_ACCEPTED(check_well_formed(resize));
  const dims& input = resize.input.sizes;
  const std::int64_t ratio = detail::larger(resize.output.height / input[2], resize.output.width / input[3]);
  return check_tensor(resize.input) & verdict::at_most(rule::misc, ratio, 256) &
         detail::tosa::check_resize_terms(resize) & check_tensor(detail::tosa::output_of(resize));
}

/// For the inputs of a concatenation, say.
constexpr verdict check_tensor_list(std::int64_t count) noexcept {
  return verdict::at_least(malformed::size, count, 0) & verdict::at_most(rule::misc, count, 64);
}

/// For conditionals and loops inside each other.
constexpr verdict check_nesting(std::int64_t depth) noexcept {
  return verdict::at_least(malformed::size, depth, 0) & verdict::at_most(rule::misc, depth, 6);
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::tosa_8k
