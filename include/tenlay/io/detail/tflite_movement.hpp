// TensorFlow Lite's operators that reshape, join, pad and reorder.
#pragma once

#include "tenlay/io/detail/tflite_slices.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

/// For one that only adds or drops axes of size 1, the file declares enough.
inline void read_tflite_squeeze(tflite_node& node) { node.finish(node.reshape(node.x, node.declared_sizes())); }

inline void read_tflite_reshape(tflite_node& node) {
  const bool has_sizes = node.index_of_input(1) >= 0 && node.graph.numbers_of(node.index_of_input(1)).ok();
  node.finish(node.reshape(node.x, has_sizes ? node.numbers_at(1) : node.declared_sizes()));
}

inline void read_tflite_transpose(tflite_node& node) {
  dims axes = node.numbers_at(1);
  for (std::int64_t& axis : axes) axis = node.declared_axis(axis);
  node.make(net::permute{axes});
}

/// A pack's inputs gain the axis.
template <bool Packs>
void read_tflite_join(tflite_node& node) {
  const int axis = node.axis_in_form(node.declared_axis(node.option<std::int32_t>(Packs ? 1 : 0), Packs ? 1 : 0));
  std::vector<net::tensor> parts;
  for (std::int64_t i = 0; i < node.input_count() && node.ok(); ++i) {
    const net::tensor part = node.input_at(i);
    parts.push_back(Packs ? node.reshape(part, inserted(node.input.sizes, axis, 1)) : part);
    if (Packs) node.check(check_shape(node.graph.model.facts(part).sizes, node.input.sizes).about("a later input"));
  }
  net::tensor joined =
      node.take(net::concatenated(node.graph.model, node.output.name, listed(parts), axis, node.output_scheme));
  if (!Packs && node.flag(1)) {
    joined = node.takes_floats() ? node.add(net::activation_f32({unary_kind::clamp, 1, node.real_clamp(1)}), {joined})
                                 : node.add(net::lookup(*table_of(node.clamp(1))), {joined});
  }
  node.finish(joined);
}

/// An input with two numbers for each of so many axes, as two lists.
inline std::pair<dims, dims> ends_at(tflite_node& node, int position, int axes) {
  const dims both = node.numbers_at(position);
  node.require(both.size() == 2 * axes, errc::bad_format, "it needs two numbers for each axis");
  std::pair<dims, dims> ends;
  for (int axis = 0; axis < both.size() / 2; ++axis)
    ends.first.push_back(both[2 * axis]), ends.second.push_back(both[2 * axis + 1]);
  return ends;
}

inline void read_tflite_pad(tflite_node& node) {
  const auto [before, after] = ends_at(node, 1, node.input.sizes.size());
  net::pad layer{node.in_form(before), node.in_form(after), static_cast<std::int8_t>(node.output_scheme.zero_point)};
  if (const int index = node.index_of_input(2); index >= 0) {
    const any_const_view given =
        node.take(node.takes_floats() ? node.graph.floats_in(index) : node.graph.bytes_in(node.declaration(index)));
    if (node.ok())
      copy_bytes(node.takes_floats() ? static_cast<void*>(&layer.real) : &layer.value, given.data(),
                 size_of(given.dtype()));
  }
  node.make(layer);
}

inline void read_tflite_mirror_pad(tflite_node& node) {
  const auto [before, after] = ends_at(node, 1, node.input.sizes.size());
  node.make(
      net::mirror_pad{node.in_form(before), node.in_form(after), node.flag(0) ? mirror::symmetric : mirror::reflect});
}

/// If it only repeats axes of size 1, it is a view.
inline void read_tflite_tile(tflite_node& node) {
  const rearrangement how = rearrangement::tile(node.input.sizes, node.numbers_at(1));
  if (broadcast_sizes(node.input.sizes, how.sizes).ok() && rearranged_sizes(node.input.sizes, how).ok())
    return node.finish(broadcast_to(node, node.input.sizes, how.sizes));
  node.make(net::rearrange{how});
}

template <rearrangement (*Move)(const dims&, size2d) noexcept>
void read_tflite_depth_move(tflite_node& node) {
  const index_t side = node.option<std::int32_t>(0);
  node.check(check_at_least(side, 1, "block_size"));
  node.make(net::rearrange{Move(node.input.sizes, {side, side})});
}

/// Input 1 is the block, and input 2 the padding before a move to the batch, or the crops after one from it. A tensor
/// of sizes N,L,C is an image of height 1.
template <bool ToBatch>
void read_tflite_batch_move(tflite_node& node) {
  const dims given = node.numbers_at(1);
  const int rank = node.input.sizes.size();
  node.require((rank == 3 || rank == 4) && given.size() == rank - 2, errc::unsupported,
               "its blocks must be along a length, or a height and a width");
  const auto ends = ends_at(node, 2, given.size());
  if (!node.ok()) return;
  const auto spatial = [&](const dims& list, std::int64_t otherwise) {
    return dims{0, 0, rank == 3 ? otherwise : list[0], list[rank - 3]};
  };
  const size2d block{saturated<index_t>(spatial(given, 1)[2]), saturated<index_t>(given[rank - 3])};
  node.check(check_at_least(smaller(block.height, block.width), 1, "block_shape"));
  const dims before = spatial(ends.first, 0);
  const dims after = spatial(ends.second, 0);
  const auto sizes_of = [&](net::tensor x) { return node.graph.model.facts(x).sizes; };

  net::tensor image = node.add(net::permute{to_image_axes},
                               {node.reshape(node.x, rank == 3 ? inserted(node.input.sizes, 1, 1) : node.input.sizes)});
  if (ToBatch && (before != dims{0, 0, 0, 0} || after != before))
    image = node.add(net::pad{before, after, static_cast<std::int8_t>(node.output_scheme.zero_point)}, {image});
  image = node.add(
      net::rearrange{(ToBatch ? rearrangement::space_to_batch : rearrangement::batch_to_space)(sizes_of(image), block)},
      {image});
  dims kept = sizes_of(image);
  for (int axis = 2; !ToBatch && axis < 4; ++axis) kept[axis] -= before[axis] + after[axis];
  if (!ToBatch) image = node.take(node.graph.model.slice("", image, before, kept, {1, 1, 1, 1}));
  const net::tensor moved = node.add(net::permute{from_image_axes}, {image});
  node.finish(moved, rank == 3 ? erased(sizes_of(moved), 1) : sizes_of(moved));
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
