// TensorFlow Lite's operators that pick positions, all of which are views.
#pragma once

#include "tenlay/io/detail/tflite_node.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

/// By the file's axes.
struct tflite_selection {
  dims starts, sizes, steps;
  dims output;  // With axes dropped and added.

  static tflite_selection whole(const dims& input) noexcept {
    tflite_selection all{{}, input, {}, input};
    for (int axis = 0; axis < input.size(); ++axis) all.starts.push_back(0), all.steps.push_back(1);
    return all;
  }

  /// Python's begin:end:step on one axis, where a bound may be left out. @pre the step is not 0.
  void narrow(int axis, std::optional<std::int64_t> begin, std::optional<std::int64_t> end,
              std::int64_t step) noexcept {
    const std::int64_t size = sizes[axis];
    const std::int64_t least = step > 0 ? 0 : -1;
    const auto inside = [&](std::int64_t bound) {
      return clamped(bound < 0 ? bound + size : bound, least, least + size);
    };
    starts[axis] = begin ? inside(*begin) : step > 0 ? 0 : size - 1;
    const std::int64_t span = (end ? inside(*end) : step > 0 ? size : -1) - starts[axis];
    sizes[axis] = larger<std::int64_t>((span + step - (step > 0 ? 1 : -1)) / step, 0);
    steps[axis] = step;
  }
};

/// Inputs 1 to 3 have an entry for each index of a Python subscript, and the options a bit.
inline tflite_selection strided_selection(tflite_node& node, const dims& input) {
  const dims begins = node.numbers_at(1);
  const dims ends = node.numbers_at(2);
  const dims steps = node.numbers_at(3);
  node.require(ends.size() == begins.size() && steps.size() == begins.size(), errc::bad_format,
               "its three lists differ in length");
  const int ends_are_offsets = node.flag(5) ? 1 : 0;
  enum mask { no_begin, no_end, ellipsis, new_axis, shrinks };
  const auto has = [&](mask which, int i) {
    return (node.option<std::uint32_t>(which) >> static_cast<unsigned>(i) & 1U) != 0;
  };
  const auto unless = [&](mask which, int i, std::int64_t bound) {
    return has(which, i) ? std::nullopt : std::optional(bound);
  };
  int unnamed = input.size();
  for (int i = 0; i < begins.size(); ++i) unnamed -= has(ellipsis, i) || has(new_axis, i) ? 0 : 1;
  node.require(unnamed >= 0, errc::bad_format, "it has more indices than its input has axes");

  tflite_selection picked = tflite_selection::whole(input);
  picked.output = {};
  int axis = 0;
  for (int i = 0; i <= begins.size() && node.ok(); ++i) {
    if (i == begins.size() || has(ellipsis, i)) {
      for (; unnamed > 0; --unnamed) picked.output.push_back(input[axis++]);
    } else if (has(new_axis, i)) {
      picked.output.push_back(1);
    } else if (has(shrinks, i)) {
      const std::int64_t position = unless(no_begin, i, begins[i]).value_or(0);
      picked.starts[axis] = position < 0 ? position + input[axis] : position;
      picked.sizes[axis++] = 1;
    } else {
      node.require(steps[i] != 0, errc::bad_format, "a step is 0");
      if (!node.ok()) break;
      picked.narrow(axis, unless(no_begin, i, begins[i]), unless(no_end, i, ends[i] + ends_are_offsets * begins[i]),
                    steps[i]);
      picked.output.push_back(picked.sizes[axis++]);
    }
  }
  return picked;
}

/// A size of -1 takes the rest.
inline tflite_selection plain_selection(tflite_node& node, const dims& input) {
  tflite_selection picked = tflite_selection::whole(input);
  picked.starts = node.numbers_at(1);
  picked.sizes = node.numbers_at(2);
  for (int axis = 0; axis < picked.sizes.size(); ++axis) {
    if (picked.sizes[axis] == -1) picked.sizes[axis] = input[axis] - picked.starts[axis];
  }
  picked.output = picked.sizes;
  return picked;
}

inline tflite_selection reversed_selection(tflite_node& node, const dims& input) {
  tflite_selection picked = tflite_selection::whole(input);
  for (const std::int64_t axis : node.numbers_at(1)) picked.narrow(node.declared_axis(axis), {}, {}, -1);
  return picked;
}

/// Makes the next output.
inline void finish_selection(tflite_node& node, const tflite_selection& picked) {
  const std::string name = node.declaration(node.index_of_output(node.finished())).name;
  node.finish(node.take(node.graph.model.slice(name, node.x, node.in_form(picked.starts), node.in_form(picked.sizes),
                                               node.in_form(picked.steps))),
              picked.output);
}

template <tflite_selection (*Select)(tflite_node&, const dims&)>
void read_tflite_slice(tflite_node& node) {
  finish_selection(node, Select(node, node.as_declared(node.input.sizes)));
}

/// Each output takes the next size_of(position) positions along an axis.
template <class Size>
void split_tflite_input(tflite_node& node, std::int64_t given_axis, bool drops_axis, const Size& size_of) {
  const int axis = node.declared_axis(given_axis);
  tflite_selection part = tflite_selection::whole(node.as_declared(node.input.sizes));
  const std::int64_t whole = part.sizes[axis];
  for (std::int64_t i = 0; i < node.output_count() && node.ok(); ++i, part.starts[axis] += part.sizes[axis]) {
    part.sizes[axis] = size_of(i, whole);
    part.output = drops_axis ? erased(part.sizes, axis) : part.sizes;
    finish_selection(node, part);
  }
  node.require(part.starts[axis] == whole, errc::bad_format, "its outputs do not add up to its input");
}

inline void read_tflite_split(tflite_node& node) {
  split_tflite_input(node, node.numbers_at(0)[0], false,
                     [&](std::int64_t /*position*/, std::int64_t whole) { return whole / node.output_count(); });
}

/// One size may be -1.
inline void read_tflite_uneven_split(tflite_node& node) {
  const dims sizes = node.numbers_at(1);
  node.require(sizes.size() == node.output_count(), errc::bad_format, "it needs a size for each output");
  std::int64_t given = 1;
  for (const std::int64_t size : sizes) given += size;
  split_tflite_input(node, node.numbers_at(2)[0], false,
                     [&](std::int64_t i, std::int64_t whole) { return sizes[i] == -1 ? whole - given : sizes[i]; });
}

inline void read_tflite_unpack(tflite_node& node) {
  split_tflite_input(node, node.option<std::int32_t>(1), true,
                     [](std::int64_t /*position*/, std::int64_t /*whole*/) { return 1; });
}

inline void read_tflite_gather(tflite_node& node) {
  const dims indices = node.numbers_at(1);
  node.require(indices.size() == 1 && node.option<std::int32_t>(1) == 0, errc::unsupported,
               "it must pick just one position");
  const int axis = node.declared_axis(node.option<std::int32_t>(0));
  tflite_selection picked = tflite_selection::whole(node.as_declared(node.input.sizes));
  picked.starts[axis] = indices[0];
  picked.sizes[axis] = 1;
  picked.output = erased(picked.sizes, axis);
  for (int added = node.declaration(node.index_of_input(1)).sizes.size(); added > 0; --added)
    picked.output = inserted(picked.output, axis, 1);
  finish_selection(node, picked);
}

inline net::tensor broadcast_to(tflite_node& node, dims from, const dims& sizes) {
  from = raised_to_rank(from, sizes.size());
  tflite_selection spread = tflite_selection::whole(from);
  for (int axis = 0; axis < from.size(); ++axis) spread.steps[axis] = from[axis] == 1 ? 0 : 1;
  node.check(check_shape(node.take(broadcast_sizes(from, sizes)), sizes));
  return node.take(
      node.graph.model.slice(node.output.name, node.reshape(node.x, from), spread.starts, sizes, spread.steps));
}

inline void read_tflite_broadcast(tflite_node& node) {
  node.finish(broadcast_to(node, node.input.sizes, node.numbers_at(1)));
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
