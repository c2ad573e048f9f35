// Where in a concatenation each tensor could lie, so that it is written there and never copied.
#pragma once

#include "tenlay/layout/detail/geometry.hpp"
#include "tenlay/plan/detail/graph.hpp"
#include "tenlay/plan/schedule.hpp"

namespace tenlay::detail {

/// A place in the tensor of the outermost concatenation, its root.
struct home {
  int root = plan::none;
  std::int64_t offset = 0;  // In bytes.
  dims strides{};
};

inline namespace TENLAY_ISA_KEY {

/// Whether the tensor's innermost axis would be adjacent under these strides, so that it still lies in runs.
constexpr bool keeps_runs(const plan::planned_tensor& tensor, const dims& strides) noexcept {
  const dims axes = without_size_one_axes(tensor.order(), tensor.sizes);
  return axes.empty() || strides[axes[axes.size() - 1]] == 1;
}

/// Fails if the reshape needs a copy.
constexpr result<dims> reshaped_strides(const dims& sizes, const dims& strides, const dims& new_sizes) noexcept {
  struct lists {
    constexpr index_t size(int axis) const noexcept { return static_cast<index_t>(lengths[axis]); }
    constexpr index_t stride(int axis) const noexcept { return static_cast<index_t>(steps[axis]); }
    const dims &lengths, &steps;
  };
  geometry<max_rank> shape(lists{sizes, strides}, sizes.size());
  const geometry<max_rank> wanted(lists{new_sizes, new_sizes}, new_sizes.size());
  TENLAY_TRY(shape.reshape(wanted.sizes, wanted.rank));
  return dims(shape.strides, shape.rank);
}

/// Calls visit(position, its home) for each part of a concatenation that lies at `whole`.
template <std::size_t Capacity, class Visit>
constexpr void for_each_part(const graph<Capacity>& network, int index, home whole, const Visit& visit) noexcept {
  const vertex& joined = network[index];
  const int axis = *resolve_axis(network.node(index).axis, joined.sizes.size());
  for (int i = 0; i < joined.inputs.size(); ++i) {
    visit(i, whole);
    whole.offset += network[joined.inputs[i]].sizes[axis] * whole.strides[axis] * size_of(joined.type);
  }
}

/// Homes pass back from each concatenation, through permutes and reshapes. A tensor keeps the first that it is offered.
/// @param tensors One for each node, in its own layout.
template <std::size_t Capacity>
constexpr status find_homes(const graph<Capacity>& network, const plan::planned_tensor* tensors,
                            table<home, Capacity>& homes) noexcept {
  TENLAY_TRY(homes.make(network.size()));
  for (int at = network.size() - 1; at >= 0; --at) {
    const int index = network.order()[at];
    const plan::node& node = network.node(index);
    home& own = homes[index];
    const auto offer = [&](int position, const home& place) {
      home& other = homes[network[index].inputs[position]];
      if (other.root == plan::none) other = place;
    };
    if (node.kind == plan::op::concatenate) {
      if (own.root == plan::none || !keeps_runs(tensors[index], own.strides))
        own = {index, 0, tensors[index].strides()};
      for_each_part(network, index, own, offer);
    } else if (own.root != plan::none && node.kind == plan::op::permute) {
      offer(0, {own.root, own.offset, gathered(own.strides, inverted(node.numbers))});
    } else if (own.root != plan::none && node.kind == plan::op::reshape) {
      const result<dims> strides =
          reshaped_strides(network[index].sizes, own.strides, network[network[index].inputs[0]].sizes);
      if (strides.ok()) offer(0, {own.root, own.offset, *strides});
    }
  }
  return {};
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
