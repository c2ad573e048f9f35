// The Ethos-U55's elementwise operators, products, resizes and borders. A check that takes no rule set is
// ExecuTorch cff6f4d's.
#pragma once

#include <cstdint>

#include "tenlay/delegate/detail/u55_tensor.hpp"

namespace tenlay::ethos_u55 {
inline namespace TENLAY_ISA_KEY {

/// What any operator asks of each of its tensors.
constexpr verdict check_tensor(const tensor_spec& tensor, rules set = rules::vela) noexcept {
  TENLAY_RETURN_UNLESS_ACCEPTED(check_well_formed(tensor));
  return detail::u55::check_extent(tensor.sizes, tensor.type, set) & detail::u55::check_base_type(tensor.type);
}

/// `a` is ...,M,K and `b` is ...,K,N.
constexpr verdict check_matmul(const tensor_spec& a, const tensor_spec& b, rules set = rules::vela) noexcept {
  TENLAY_RETURN_UNLESS_ACCEPTED(check_well_formed_matmul(a, b));
  const int last = b.sizes.size() - 1;
  const std::int64_t matrices = detail::saturating_count(detail::batch_sizes(b));
  const std::int64_t largest = detail::larger(matrices, detail::larger(b.sizes[last - 1], b.sizes[last]));
  return verdict::require(rule::dtype_matmul, a.type == dtype::i8 && b.type == dtype::i8) & check_tensor(a, set) &
         check_tensor(b, set) &
         (set == rules::vela ? verdict::at_most(rule::vela_matmul, largest, detail::ethos_axis_limit) : verdict());
}

constexpr verdict check_resize(const resize_spec& resize, rules set = rules::vela) noexcept {
  TENLAY_RETURN_UNLESS_ACCEPTED(check_well_formed(resize));
  const dims& input = resize.input.sizes;
  const auto enlarges = [&](std::int64_t times) {
    const auto along = [&](std::int64_t size, std::int64_t wanted) {
      return wanted == detail::saturating_product(size, times) || (set == rules::vela && size == 1 && wanted == 1);
    };
    return along(input[2], resize.output.height) && along(input[3], resize.output.width);
  };
  const bool is_nearest = resize.mode == interpolation::nearest;
  const bool doubles = enlarges(2) || enlarges(4) || enlarges(8);
  if (set != rules::vela) {
    return check_tensor(resize.input, set) & verdict::require(rule::op, is_nearest) &
           verdict::at_most(rule::resize, input[0], 1) & verdict::require(rule::resize, doubles);
  }
  const bool copies = enlarges(1) || (input[2] == 1 && input[3] == 1);
  return check_tensor(resize.input) & detail::tosa::check_resize_terms(resize) &
         verdict::require(rule::vela_resize, is_nearest && (copies || (input[0] == 1 && doubles))) &
         check_tensor(detail::tosa::output_of(resize));
}

constexpr verdict check_flip(const tensor_spec& input, const dims& axes, rules set = rules::vela) noexcept {
  TENLAY_RETURN_UNLESS_ACCEPTED(check_well_formed_axes(input, axes) & check_tensor(input, set));
  const int rank = input.sizes.size();
  if (set != rules::vela)
    return verdict::equal(rule::flip, rank, 4) & verdict::require(rule::flip, axes == dims{1} || axes == dims{2});
  // The NPU reverses no innermost axis, but a tensor that Vela must reshape gains one.
  const bool is_reshaped = rank > 4 || (rank == 4 && input.sizes[0] > 1);
  return verdict::require(rule::vela_flip, is_reshaped || !detail::is_reduced(axes, rank - 1, rank));
}

constexpr verdict check_slice(const slice_spec& slice, rules set = rules::vela) noexcept {
  TENLAY_RETURN_UNLESS_ACCEPTED(check_well_formed(slice));
  dims reversed;
  for (int axis = 0; axis < slice.sizes.size(); ++axis) {
    if (slice.sizes[axis] > 1 && slice.steps[axis] < 0) reversed.push_back(axis);
  }
  return detail::u55::check_movable(slice.input.type) & check_tensor({slice.sizes, slice.input.type}, set) &
         (reversed.empty() ? check_tensor(slice.input, set) : check_flip(slice.input, reversed, set));
}

constexpr verdict check_pad(const pad_spec& pad, rules set = rules::vela) noexcept {
  TENLAY_RETURN_UNLESS_ACCEPTED(check_well_formed(pad));
  return detail::u55::check_movable(pad.input.type) & check_tensor(detail::output_of(pad), set) &
         verdict::require(rule::op, set == rules::vela || !pad.mode);
}

constexpr verdict check_concatenation(const concatenation_spec& joined, rules set = rules::vela) noexcept {
  return check_well_formed(joined) & detail::u55::check_movable(joined.output.type) & check_tensor(joined.output, set);
}

/// A quotient is a product with a table of reciprocals.
constexpr verdict check_binary(const binary_spec& binary, rules set = rules::vela) noexcept {
  return check_well_formed_broadcast(binary.a, binary.b) & check_tensor(binary.a, set) & check_tensor(binary.b, set) &
         (binary.kind == binary_kind::div ? detail::u55::check_tabled(binary.b.type) : verdict());
}

constexpr verdict check_cast(const tensor_spec& input, dtype to) noexcept {
  const tensor_spec output(input.sizes, to);
  TENLAY_RETURN_UNLESS_ACCEPTED(check_well_formed(input) & check_well_formed(output));
  const bool castable = input.type != dtype::boolean && input.type != dtype::i32 && to != dtype::boolean;
  return verdict::require(rule::cast, input.type == to || castable) & check_tensor(input, rules::executorch_1_5) &
         check_tensor(output, rules::executorch_1_5);
}

constexpr verdict check_unary(const unary_spec& unary, rules set = rules::vela) noexcept {
  const unary_kind kind = unary.function.kind;
  if (kind == unary_kind::cast) return check_cast(unary.input, unary.output_type);
  const bool is_table = kind == unary_kind::table || kind == unary_kind::activation;
  return check_well_formed(unary) & check_tensor(unary.input, set) & detail::u55::check_base_type(unary.output_type) &
         (is_table ? detail::u55::check_tabled(unary.input.type) : verdict());
}

constexpr verdict check_operator(operator_kind kind, const tensor_spec& input) noexcept {
  TENLAY_RETURN_UNLESS_ACCEPTED(check_well_formed(input));
  const verdict tensor = check_tensor(input, rules::executorch_1_5);
  switch (kind) {
    case operator_kind::arithmetic: return tensor;
    case operator_kind::movement: return detail::u55::check_movable(input.type) & tensor;
    case operator_kind::table_lookup:
    case operator_kind::extremum: return detail::u55::check_tabled(input.type) & tensor;
    default: return verdict::reject(rule::op);
  }
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::ethos_u55
