#include <tenlay/net.hpp>

#include <cstring>

#include "tests/support/expect.hpp"
#include "tests/support/fenced.hpp"
#include "tests/support/random.hpp"
#include "tests/support/thread_pool.hpp"

using namespace tenlay;
using namespace testing;

namespace {

/// Images with branches, strides, dilation and uneven padding. A layer that does not suit its input is left out.
class random_images {
 public:
  explicit random_images(random_source& random) : random_(random) {
    const index_t batch = pick(1, 12) == 1 ? 2 : 1;
    all_.push_back(must(model.input("x", {batch, pick(1, 5), pick(6, 30), pick(1, 9)}, dtype::i8)));
    for (index_t layers = pick(2, 12); layers > 0; --layers) {
      const auto last = static_cast<index_t>(all_.size()) - 1;
      const result<net::tensor> next =
          add_layer(all_[static_cast<std::size_t>(pick(0, 3) == 0 ? pick(0, last) : last)]);
      if (next.ok()) all_.push_back(*next);
      if (pick(0, 15) == 0) must(model.output(all_.back()));
    }
    const index_t ending = pick(0, 4);
    const net::tensor x = all_.back();
    must(model.output(
        ending == 0   ? must(model.add("", net::global_avg_pool(), {x}))
        : ending == 1 ? must(model.add("", net::reduce({reduction::mean, {2, 3}, pick(0, 1) == 0, 1, 3, 0.25}), {x}))
        : ending == 2 ? must(model.add("", net::reduce({reduction::arg_max, {1}, false}), {x}))
                      : x));
  }

  net::network model;

 private:
  index_t pick(index_t low, index_t high) { return static_cast<index_t>(random_.between(low, high)); }
  dims sizes_of(net::tensor x) const { return model.facts(x).sizes; }

  any_view noise(const dims& sizes) {
    const any_view values =
        must(model.keep(must(any_tensor::create(dtype::i8, sizes, contiguous_order(sizes.size())))));
    for (index_t i = 0; i < values.element_count(); ++i)
      static_cast<std::int8_t*>(values.data())[i] = static_cast<std::int8_t>(pick(-128, 127));
    return values;
  }

  result<net::tensor> convolved(net::tensor x, index_t channels, size2d kernel, conv2d_params params) {
    static constexpr std::int32_t factor[] = {1 << 30, -7};
    const auto word = [](const std::int32_t& value) { return view<const std::int32_t, extents<1>>(&value); };
    params.input_zero_point = 5;
    const any_view weights = noise({channels, sizes_of(x)[1] / params.groups, kernel.height, kernel.width});
    return model.add(
        "", net::conv(weights, no_bias, requantization::double_rounding(word(factor[0]), word(factor[1])), params),
        {x});
  }

  net::tensor branch(net::tensor x, index_t channels) {
    const index_t above = pick(0, 2);
    return must(convolved(x, channels, {3, 1}, {{1, 1}, {1, 1}, {above, 0, 2 - above, 0}}));
  }

  result<net::tensor> add_layer(net::tensor x) {
    const auto channels = static_cast<index_t>(sizes_of(x)[1]);
    const size2d kernel{pick(1, 4), pick(1, 3)};
    const size2d stride{pick(1, 3) == 1 ? pick(2, 3) : 1, 1};
    const padding2d padding{pick(0, 3), pick(0, 1), pick(0, 3), pick(0, 1)};
    const pool2d_params window{kernel,
                               stride,
                               {padding.top % kernel.height, 0, padding.bottom % kernel.height, 0},
                               {-128, 127},
                               pick(0, 1) == 0,
                               pick(0, 1) == 0,
                               7};
    const binary_params halves{1, 0, 0.75, 3, 2};
    switch (pick(0, 11)) {
      case 0: return convolved(x, channels, kernel, {stride, {pick(1, 2), 1}, padding, channels});
      case 1: return model.add("", net::avg_pool(window), {x});
      case 2: return model.add("", net::max_pool(window), {x});
      case 3: return model.add("", net::add(halves), {x, branch(branch(x, pick(8, 20)), channels)});
      case 4: return model.add("", net::concatenate{1}, {branch(x, pick(1, 6)), pick(0, 1) == 0 ? x : branch(x, 3)});
      case 5: return model.add("", net::pad{{0, pick(0, 1), padding.top, 1}, {0, 0, padding.bottom, 0}, 9}, {x});
      case 6:
        return model.add("", net::resize({{pick(3, 40), pick(1, 9)}, interpolation(pick(0, 1)), sampling(pick(0, 2))}),
                         {x});
      case 7: return model.add("", net::lookup(must(table_of(int8_range{-90, 100}))), {x});
      case 8:
        return model.add("", net::add(halves),
                         {must(model.constant("", noise({pick(0, 1) == 0 ? 1 : sizes_of(x)[2], 1}))), x});
      case 9:
        return model.slice("", x, {0, channels / 2, 0, 0},
                           {sizes_of(x)[0], (channels + 1) / 2, sizes_of(x)[2], sizes_of(x)[3]}, {1, 1, 1, 1});
      default: {
        const index_t outputs = pick(1, 24);  // Compilers draw a call's arguments in different orders.
        return convolved(x, outputs, kernel, {stride, {pick(1, 2), 1}, padding});
      }
    }
  }

  random_source& random_;
  std::vector<net::tensor> all_;
};

/// The bytes of each output in row-major order, from an arena of exactly the planned size.
std::vector<std::string> outputs_under(const net::planned_network& planned, const net::runner& runner,
                                       const executor& threads) {
  const fenced_bytes memory(planned.scratch_bytes());
  const auto arena = memory.as<scratch>();
  std::memset(arena.data, 0x5A, arena.size);
  const any_view input = must(planned.input(0, arena));
  any_tensor values = must(any_tensor::create(dtype::i8, input.sizes(), contiguous_order(4)));
  for (index_t i = 0; i < input.element_count(); ++i)
    static_cast<std::int8_t*>(values.view().data())[i] = static_cast<std::int8_t>(i * i % 251);
  must(copy(values, input));
  must(runner.run(planned, arena, threads));

  std::vector<std::string> all;
  for (int i = 0; i < planned.details().outputs().size(); ++i) {
    const any_const_view found = must(planned.output(i, arena));
    any_tensor plain = must(any_tensor::create(found.dtype(), found.sizes(), contiguous_order(found.rank())));
    must(copy(found, plain));
    all.emplace_back(static_cast<const char*>(plain.view().data()),
                     static_cast<std::size_t>(found.element_count() * size_of(found.dtype())));
  }
  return all;
}

}  // namespace

TEST_CASE("random networks give the same outputs when they are streamed, under any budget") {
  random_source random(20);
  thread_pool pool(2);
  int rings = 0;
  int growing = 0;
  int sums = 0;
  for (int round = 0; round < 400; ++round) {
    CAPTURE(round);
    const executor threads = round % 4 == 0 ? executor(pool) : executor();
    const random_images given(random);
    const net::runner runner = must(net::runner::create(given.model));
    const auto planned_within = [&](plan::strategy strategy, std::int64_t budget) {
      return must(
          net::plan_network(given.model, runner, {strategy, plan::memory_planner::search, 8, true, budget}, threads));
    };
    const net::planned_network whole = planned_within(plan::strategy::nhwc_io, 0);
    const std::vector<std::string> expected = outputs_under(whole, runner, threads);
    const net::planned_network least = planned_within(plan::strategy::streamed, 1);
    const std::int64_t middle = (least.details().arena_bytes() + whole.details().arena_bytes()) / 2;
    for (const std::int64_t budget : {std::int64_t{0}, std::int64_t{1}, middle}) {
      const net::planned_network streamed = planned_within(plan::strategy::streamed, budget);
      CHECK(outputs_under(streamed, runner, threads) == expected);
      CHECK(streamed.details().arena_bytes() <= (budget == middle ? middle : whole.details().arena_bytes()));
      for (const plan::buffer& next : streamed.details().buffers()) rings += next.ring_rows > 0 ? 1 : 0;
      for (const plan::streamed_run& run : streamed.details().runs())
        growing += run.growing != plan::none ? 1 : 0, sums += run.total_bytes > 0 ? 1 : 0;
    }
  }
  CHECK(rings > 500);
  CHECK(growing > 100);
  CHECK(sums > 50);
}
