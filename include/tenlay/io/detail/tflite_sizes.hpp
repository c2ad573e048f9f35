// The arithmetic on sizes that converters write where a batch size is free. It is done while reading, on flat lists.
#pragma once

#include "tenlay/io/detail/tflite_slices.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

inline dims fold_tflite_shape(tflite_node& node) {
  node.check(node.graph.declaration(node.index_of_input(0)).status());
  return node.graph.sizes_of(node.index_of_input(0));
}

inline dims fold_tflite_same(tflite_node& node) { return node.numbers_at(0); }

inline dims fold_tflite_join(tflite_node& node) {
  dims all;
  for (std::int64_t i = 0; i < node.input_count() && node.ok(); ++i) {
    for (const std::int64_t number : node.numbers_at(i)) all.push_back(number);
  }
  return all;
}

template <tflite_selection (*Select)(tflite_node&, const dims&)>
dims fold_tflite_slice(tflite_node& node) {
  const dims all = node.numbers_at(0);
  const tflite_selection picked = Select(node, {all.size()});
  node.check(sliced_sizes({all.size()}, picked.starts, picked.sizes, picked.steps).status());
  dims some;
  for (std::int64_t i = 0; node.ok() && i < picked.sizes[0]; ++i)
    some.push_back(all[picked.starts[0] + i * picked.steps[0]]);
  return some;
}

inline dims fold_tflite_gather(tflite_node& node) {
  const dims all = node.numbers_at(0);
  dims some = node.numbers_at(1);
  for (std::int64_t& number : some)
    number = all[node.take(resolve_axis(saturated<int>(number), all.size()), "an index")];
  return some;
}

inline dims fold_tflite_product(tflite_node& node) {
  std::int64_t product = 1;
  for (const std::int64_t number : node.numbers_at(0)) product = within_int32(product * number);
  return {product};
}

/// One number goes with each of the other list.
template <char Operation>
dims fold_tflite_pair(tflite_node& node) {
  const dims a = node.numbers_at(0);
  const dims b = node.numbers_at(1);
  const std::int64_t count = node.take(broadcast_sizes({a.size()}, {b.size()}))[0];
  dims results;
  for (std::int64_t i = 0; i < count; ++i) {
    const std::int64_t x = a[i % a.size()];
    const std::int64_t y = b[i % b.size()];
    node.require(Operation != '/' || (x >= 0 && y > 0), errc::unsupported, "it divides what is no size");
    results.push_back(within_int32(Operation == '+'   ? x + y
                                   : Operation == '-' ? x - y
                                   : Operation == '*' ? x * y
                                                      : x / larger<std::int64_t>(y, 1)));
  }
  return results;
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
