// The sizes and the dtype that a node gives.
#pragma once

#include "tenlay/plan/detail/operators.hpp"

namespace tenlay::detail {

/// By default, sizes that every check refuses.
struct shaped {
  dims sizes{-1};
  dtype type = dtype::i8;
};

inline namespace TENLAY_ISA_KEY {

/// No sum of so many bytes for each of a graph's buffers overflows.
inline constexpr std::int64_t most_planned_bytes = std::int64_t{1} << 40;

constexpr std::int64_t bytes_of(const dims& sizes, dtype type) noexcept {
  return saturating_product(saturating_count(sizes), size_of(type));
}

/// Whether planar and channels-last put the elements in different places.
constexpr bool layouts_differ(const dims& sizes) noexcept {
  return permute_moves_data(sizes, channels_last_order(sizes.size()));
}

constexpr status check_node(const plan::node& node) noexcept {
  using plan::op;
  if (static_cast<std::size_t>(node.kind) >= node_kinds || node.kind == op::layout_copy)
    return {errc::invalid_argument, "is of no kind that a graph may hold"};
  if (node.name.empty() && node.kind != op::output) return {errc::invalid_argument, "needs a name"};
  if (smaller(node.scratch_bytes, node.copy_cost) < 0 ||
      larger(node.scratch_bytes, node.copy_cost) > most_planned_bytes)
    return {errc::invalid_argument, "its scratch and its copy cost must be from 0 to 2^40"};
  if (smaller(node.rows.window.span, node.rows.window.stride) < 1 || node.rows.window.before < 0)
    return {errc::invalid_argument,
            "its window of rows needs a span and a stride of at least 1, and no negative start"};
  const std::size_t least = rules_of(node.kind).least_inputs;
  const std::size_t most = rules_of(node.kind).most_inputs;
  if (node.input_count >= least && node.input_count <= most) return {};
  return status(errc::invalid_argument, node.input_count < least ? "has too few inputs" : "has too many inputs")
      .expecting(static_cast<std::int64_t>(node.input_count < least ? least : most))
      .got(saturated<std::int64_t>(node.input_count));
}

/// From the first input alone.
constexpr result<dims> planned_sizes(const plan::node& node, const dims& input) noexcept {
  const node_rules& rules = rules_of(node.kind);
  if (!rules.takes_image || input.size() == 4) return rules.sizes(node, input);
  if (input.size() != 3) return check_rank(input.size(), 4).about("input");
  const result<dims> image = rules.sizes(node, inserted(input, 2, 1));
  TENLAY_TRY(image.status());
  TENLAY_TRY(check_size(2, (*image)[2], 1).about("the height of a 1-D output"));
  return erased(*image, 2);
}

constexpr status check_conversion(const plan::node& node, dtype input) noexcept {
  const bool quantizes = node.kind == plan::op::quantize;
  if (is_narrow_float(input) == quantizes && is_narrow_float(node.type) != quantizes) return {};
  return status(errc::dtype_mismatch,
                quantizes ? "must go from f32, bf16 or f16 to integers" : "must go from integers to f32, bf16 or f16")
      .got(static_cast<int>(input));
}

/// @param input input(i) gives the `shaped` of that input. @pre the node passed `check_node`.
template <class Input>
constexpr result<shaped> planned_shape(const plan::node& node, Input input) noexcept {
  const node_rules& rules = rules_of(node.kind);
  const shaped first = node.input_count == 0 ? shaped{} : input(0);
  const bool converts = node.kind == plan::op::quantize || node.kind == plan::op::dequantize;
  if (converts) TENLAY_TRY(check_conversion(node, first.type));
  const dtype type = rules.has_own_type ? node.type : first.type;
  result<dims> sizes = planned_sizes(node, first.sizes);
  for (std::size_t i = 1; !rules.has_own_type && sizes.ok() && i < node.input_count; ++i) {
    TENLAY_TRY(check_dtype(input(i).type, first.type).about("a later input"));
    sizes = rules.joined(node, *sizes, input(i).sizes);
    TENLAY_TRY(sizes.status().about("a later input"));
  }
  TENLAY_TRY(sizes.status());
  TENLAY_TRY(check_sizes(*sizes).about("output"));
  TENLAY_TRY(check_known_dtype(type));
  if (has_no_elements(*sizes)) return status(errc::shape_mismatch, "has no elements").about("output");
  if (bytes_of(*sizes, type) > most_planned_bytes)
    return status(errc::unsupported, "is larger than 2^40 bytes").about("output");
  return shaped{*sizes, type};
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
