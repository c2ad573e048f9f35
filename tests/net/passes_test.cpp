// Random graphs, whose values plain loops also give, through the passes and under every strategy.
#include <tenlay/net.hpp>

#include <algorithm>
#include <functional>

#include "tests/support/conv_case.hpp"
#include "tests/support/expect.hpp"

using namespace tenlay;
using namespace testing;

namespace {

class random_graph {
 public:
  /// With its values, row-major.
  struct known {
    net::tensor tensor;
    dims sizes;
    int8s values;

    std::int8_t at(const dims& index) const {
      std::int64_t place = 0;
      for (int axis = 0; axis < sizes.size(); ++axis)
        place = place * sizes[axis] + (sizes[axis] == 1 ? 0 : index[axis]);
      return values[static_cast<std::size_t>(place)];
    }
  };

  explicit random_graph(std::uint64_t seed) : random_(seed) {
    const dims sizes{random_.between(1, 2), 2 * random_.between(1, 3), random_.between(1, 4), random_.between(1, 4)};
    note(model.input("", sizes, dtype::i8), [&](const dims& /*index*/) { return random_.between(-128, 127); });
    while (tensors.size() < 14) {
      const known x = random_.one_in(3) ? tensors[random_.below(tensors.size())] : tensors.back();
      if (x.values.size() > 400) break;
      using step = void (random_graph::*)(const known&, int);
      const step add = random_.pick<step>({&random_graph::permute, &random_graph::reshape, &random_graph::slice,
                                           &random_graph::concatenate, &random_graph::concatenate, &random_graph::pad,
                                           &random_graph::lookup, &random_graph::maximum, &random_graph::pool});
      (this->*add)(x, random_.between(0, x.sizes.size() - 1));
    }
    for (const known& x : tensors) {
      if (&x != &tensors.back() && !random_.one_in(6)) continue;
      must(model.output(x.tensor));
      outputs.push_back(x);
    }
  }

  net::network model;
  std::vector<known> tensors, outputs;

 private:
  void note(const result<net::tensor>& added, const std::function<int(dims)>& value_at) {
    known made{must(result(added)), model.facts(*added).sizes, {}};
    for (std::int64_t place = 0; place < detail::saturating_count(made.sizes); ++place) {
      dims index = made.sizes;
      std::int64_t rest = place;
      for (int axis = index.size() - 1; axis >= 0; rest /= made.sizes[axis--]) index[axis] = rest % made.sizes[axis];
      made.values.push_back(static_cast<std::int8_t>(value_at(index)));
    }
    tensors.push_back(made);
  }

  static dims all(const known& x, std::int64_t value) {
    dims same = x.sizes;
    std::fill(same.begin(), same.end(), value);
    return same;
  }

  /// An earlier tensor, or `x` itself, whose sizes differ at most along `axis`.
  known partner_of(const known& x, int axis) {
    std::vector<known> found;
    std::copy_if(tensors.begin(), tensors.end(), std::back_inserter(found), [&](const known& other) {
      return other.sizes.size() == x.sizes.size() && detail::erased(other.sizes, axis) == detail::erased(x.sizes, axis);
    });
    return found[random_.below(found.size())];
  }

  void permute(const known& x, int /*axis*/) {
    const dims axes = shuffled_axes(random_, x.sizes.size());
    note(model.add("", net::permute{axes}, {x.tensor}), [&](const dims& index) {
      dims from = index;
      for (int i = 0; i < axes.size(); ++i) from[static_cast<int>(axes[i])] = index[i];
      return x.at(from);
    });
  }

  void reshape(const known& x, int axis) {
    dims sizes = x.sizes;
    if (sizes.size() > 3 && axis > 0) {
      sizes[axis - 1] *= sizes[axis];
      sizes = detail::erased(sizes, axis);
    } else if (sizes.size() < 5) {
      const std::int64_t factor = sizes[axis] % 2 == 0 ? 2 : 1;
      sizes[axis] /= factor;
      sizes = detail::inserted(sizes, axis, factor);
    }
    std::size_t next = 0;
    note(model.reshape("", x.tensor, sizes), [&](const dims& /*index*/) { return x.values[next++]; });
  }

  void slice(const known& x, int axis) {
    dims starts = all(x, 0);
    dims sizes = x.sizes;
    dims steps = all(x, 1);
    const std::int64_t start = starts[axis] = random_.between(0, sizes[axis] - 1);
    const std::int64_t step = steps[axis] = sizes[axis] == 1 ? 0 : random_.pick({1, 1, 2, -1});
    sizes[axis] = step == 0 ? 2 : step < 0 ? start + 1 : (sizes[axis] - start - 1) / step + 1;
    note(model.slice("", x.tensor, starts, sizes, steps), [&](dims index) {
      index[axis] = start + index[axis] * step;
      return x.at(index);
    });
  }

  void concatenate(const known& x, int axis) {
    const known y = partner_of(x, axis);
    note(model.add("", net::concatenate{axis}, {y.tensor, x.tensor}), [&](dims index) {
      if (index[axis] < y.sizes[axis]) return y.at(index);
      index[axis] -= y.sizes[axis];
      return x.at(index);
    });
  }

  void pad(const known& x, int axis) {
    dims before = all(x, 0);
    before[axis] = 1;
    note(model.add("", net::pad{before, all(x, 0), 9}, {x.tensor}),
         [&](dims index) { return index[axis]-- == 0 ? 9 : x.at(index); });
  }

  void lookup(const known& x, int /*axis*/) {
    byte_table table;
    for (std::uint8_t& entry : table.entries) entry = static_cast<std::uint8_t>(random_.bits());
    note(model.add("", net::lookup(table), {x.tensor}),
         [&](const dims& index) { return table.entries[static_cast<std::uint8_t>(x.at(index))]; });
  }

  void maximum(const known& x, int axis) {
    const known y = partner_of(x, axis);
    if (!detail::broadcast_sizes(x.sizes, y.sizes).ok()) return;
    note(model.add("", net::maximum(binary_params{}), {x.tensor, y.tensor}),
         [&](const dims& index) { return std::max(x.at(index), y.at(index)); });
  }

  /// It wants channels last, so layouts come to differ.
  void pool(const known& x, int /*axis*/) {
    if (x.sizes.size() != 4) return;
    note(model.add("", net::max_pool({{1, 1}, {1, 1}}), {x.tensor}), [&](const dims& index) { return x.at(index); });
  }

  random_source random_;
};

void check_outputs(const random_graph& graph, const net::network& model) {
  const net::runner runner = must(net::runner::create(model));
  for (const plan::strategy strategy : plan::all_strategies) {
    const net::planned_network planned = must(net::plan_network(model, runner, {strategy}));
    const fenced_bytes memory(planned.scratch_bytes());
    const random_graph::known& input = graph.tensors[0];
    must(copy(test_tensor::of(dense(as_shape(input.sizes)), input.values),
              must(planned.input(0, memory.as<scratch>()))));
    must(runner.run(planned, memory.as<scratch>()));
    int index = 0;
    for (const random_graph::known& expected : graph.outputs) {
      const test_tensor found(dtype::i8, dense(as_shape(expected.sizes)));
      must(copy(must(planned.output(index++, memory.as<scratch>())), found));
      REQUIRE(found.values<std::int8_t>() == expected.values);
    }
  }
}

int steps_of(const net::network& model) {
  const net::runner runner = must(net::runner::create(model));
  const net::planned_network planned = must(net::plan_network(model, runner, {plan::strategy::nhwc_io}));
  return planned.details().steps().size();
}

}  // namespace

TEST_CASE("views, joins in place and passes change no value of a random graph") {
  for (std::uint64_t seed = 0; seed < 400; ++seed) {
    INFO(seed);
    const random_graph graph(seed);
    check_outputs(graph, graph.model);
    check_outputs(graph, must(net::simplified(random_graph(seed).model)));
  }
}

TEST_CASE("producers write into a concatenation, slices are views, and transposes cancel") {
  net::network model;
  const net::tensor image = must(model.input("", {1, 8, 5, 5}, dtype::i8));
  const net::tensor turned = must(model.add("", net::permute{{0, 1, 3, 2}}, {image}));
  const net::tensor back = must(model.add("", net::permute{{0, 1, 3, 2}}, {turned}));
  const auto pooled_half = [&](std::int64_t first) {
    const net::tensor half = must(model.slice("", back, {0, first, 0, 0}, {1, 4, 5, 5}, {1, 1, 1, 1}));
    return must(model.add("", net::max_pool({{2, 2}, {1, 1}}), {half}));
  };
  must(model.output(must(model.add("", net::concatenate{1}, {pooled_half(4), pooled_half(0)}))));
  const net::network simple = must(net::simplified(std::move(model)));
  CHECK(steps_of(simple) == 2);
}
