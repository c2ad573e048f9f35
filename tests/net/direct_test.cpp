// Plans that run on the caller's own tensors, and the blobs that the ExecuTorch backend makes them from.
#include <tenlay/io/blob.hpp>

#include <list>

#include "tests/support/expect.hpp"
#include "tests/support/made_blob.hpp"
#include "tests/support/test_tensor.hpp"
#include "tests/support/thread_pool.hpp"

using namespace tenlay;
using namespace testing;

namespace {

/// Views and layers on two inputs and a constant, any of which may be an output, and more than once.
net::network tangle(random_source& random, const any_const_view& filters, const any_const_view& constant) {
  static constexpr float scale = 0.01F;
  net::network model;
  std::vector<net::tensor> all{must(model.constant("", constant))};
  for (const dims& axes : {dims{}, dims{0, 2, 3, 1}})
    all.push_back(must(model.input("", constant.sizes(), dtype::i8, {}, axes)));
  const auto any = [&] { return random.one_in(2) ? all.back() : all[random.below(all.size())]; };
  const auto layer_on = [&](net::tensor x) -> result<net::tensor> {
    dims sizes = model.facts(x).sizes;
    dims starts{0, 0, 0, 0};
    dims steps{1, 1, 1, 1};
    const int axis = random.between(0, 3);
    switch (random.between(0, 6)) {
      case 0: return model.add("", net::permute{shuffled_axes(random, 4)}, {x});
      case 1: return model.reshape("", x, detail::gathered(sizes, shuffled_axes(random, 4)));
      case 2:
        steps[axis] = random.pick({1, -1});
        starts[axis] = random.between(0, sizes[axis] - 1);
        sizes[axis] = steps[axis] > 0 ? sizes[axis] - starts[axis] : starts[axis] + 1;
        return model.slice("", x, starts, sizes, steps);
      case 3: return model.add("", net::concatenate{axis}, {x, any()});
      case 4: return model.add("", net::add(add_params{}), {x, any()});
      case 5: return model.add("", net::max_pool(pool2d_params{{2, 1}}), {x});
      default:
        return model.add("",
                         net::conv(filters, no_bias, requantization::fp32(view<const float, extents<1>>(&scale)),
                                   {{1, 1}, {1, 1}, {1, 1, 1, 1}}),
                         {x});
    }
  };
  for (int i = random.between(0, 8); i > 0; --i) {
    if (const result<net::tensor> next = layer_on(any())) all.push_back(*next);
  }
  for (int i = random.between(1, 3); i > 0; --i)
    must(model.output(any(), random.one_in(3) ? dims{0, 2, 3, 1} : dims{}));
  return model;
}

/// Its blob lies in memory that is unmapped before anything runs.
struct row_sums {
  row_sums() {
    const std::string bytes = blob_of_row_sums();
    const fenced_bytes lent(bytes.size());
    std::memcpy(lent.data(), bytes.data(), bytes.size());
    blob_network read = must(read_blob(lent.data(), bytes.size()));
    model = std::move(read.network);
    plans = net::direct_plans(std::move(read.varying));
    operators = must(net::runner::create(model));
  }

  result<std::shared_ptr<const net::direct_plan>> plan_for(const any_const_view& x, std::int64_t integer) {
    return plans.plan_for(model, operators, {{&x, 1}, {nullptr, 0}, {&integer, 1}});
  }

  net::network model;
  net::runner operators;
  net::direct_plans plans;
};

}  // namespace

TEST_CASE("a direct plan gives the same results on tensors of any layout, and changes no input") {
  random_source random(240);
  thread_pool threads(2);
  const test_tensor filters = test_tensor::of(dense({4, 4, 3, 3}), random_int8s(random, 144));
  const test_tensor constant = test_tensor::of(dense({2, 4, 3, 5}), random_int8s(random, 120));
  for (int trial = 0; trial < 400; ++trial) {
    INFO("trial " << trial);
    const net::network model = tangle(random, filters, constant);
    const net::runner operators = must(net::runner::create(model));
    const net::planned_network usual = must(net::plan_network(model, operators));
    std::vector<std::byte> usual_memory(usual.scratch_bytes());
    const scratch usual_arena{usual_memory.data(), usual_memory.size()};

    std::list<test_tensor> held;
    std::vector<any_const_view> inputs;
    for (const shape& sizes : {shape{2, 4, 3, 5}, shape{2, 3, 5, 4}}) {
      held.emplace_back(dtype::i8, random_layout(random, sizes, true)).fill_with_noise(random);
      must(copy(held.back(), must(usual.input(static_cast<int>(inputs.size()), usual_arena))));
      inputs.push_back(held.back());
    }
    const int8s before = held.front().values<std::int8_t>();
    must(operators.run(usual, usual_arena));

    std::vector<dims> orders;
    for (int i = 0; i < usual.details().outputs().size(); ++i)
      orders.push_back(random.pick({contiguous_order(4), channels_last_order(4), shuffled_axes(random, 4)}));
    const executor chosen = random.one_in(8) ? executor(threads) : executor();
    const auto planned =
        must(net::direct_plans().plan_for(model, operators, {detail::listed(inputs), detail::listed(orders)}, chosen));
    std::vector<any_view> outputs;
    for (const any_const_view& wanted : planned->outputs())
      outputs.push_back(
          held.emplace_back(dtype::i8, dense(as_shape(wanted.sizes()), as_shape(orders[outputs.size()]))));
    const fenced_bytes arena(planned->scratch_bytes());
    must(planned->run(operators, detail::listed(inputs), detail::listed(outputs), arena.as<scratch>(), chosen));

    CHECK(held.front().values<std::int8_t>() == before);
    int index = 0;
    for (auto found = std::next(held.begin(), 2); found != held.end(); ++found) {
      const test_tensor expected(dtype::i8, dense(as_shape(found->view().sizes())));
      must(copy(must(usual.output(index++, usual_arena)), expected));
      REQUIRE(found->values<std::int8_t>() == expected.values<std::int8_t>());
    }
  }
}

TEST_CASE("a direct plan copies neither a contiguous image nor a channels-last one") {
  const std::string blob = made_blob("input x sizes=1,8,50,50 dtype=i8\nmax_pool y x kernel=1\nrelu z y\noutput z\n");
  const blob_network read = must(read_blob(blob.data(), blob.size()));
  const net::runner operators = must(net::runner::create(read.network));
  net::direct_plans plans;
  for (const dims& from : {contiguous_order(4), channels_last_order(4)}) {
    for (const dims& to : {contiguous_order(4), channels_last_order(4)}) {
      const test_tensor image(dtype::i8, dense({1, 8, 50, 50}, as_shape(from)));
      const any_const_view x = image;
      const auto planned = must(plans.plan_for(read.network, operators, {{&x, 1}, {&to, 1}}));
      CHECK(planned->planned().details().steps().size() == 2);
      CHECK(planned->planned().details().arena_bytes() == 20032);  // Only y, to the next cache line.
      CHECK(planned->outputs()[0].dim_order() == to);
    }
  }
}

TEST_CASE("sizes vary up to their bounds, on weights that were packed once") {
  row_sums sums;
  for (const std::int64_t rows : {4, 2, 3, 2}) {
    floats values(static_cast<std::size_t>(16 * rows));
    floats expected;
    for (std::size_t i = 0; i < values.size(); i += 16) {
      values[i] = 255;  // So that a row's steps are 1.
      values[i + 3] = static_cast<float>(i + 1);
      const float sum = values[i] + values[i + 3];
      expected.insert(expected.end(), {sum + 100, sum, sum, sum, sum + 1000});
    }
    const test_tensor x = test_tensor::of(dense({rows, 16}), values);
    const test_tensor flat(dtype::f32, dense({5 * rows}));
    const test_tensor rest(dtype::f32, dense({rows - 1, 16}));
    const auto planned = must(sums.plan_for(x, 5 * rows));
    CHECK(planned == must(sums.plan_for(x, 5 * rows)));
    const any_const_view input = x;
    const any_view outputs[] = {flat, rest};
    const fenced_bytes arena(planned->scratch_bytes());
    must(planned->run(sums.operators, {&input, 1}, {outputs, 2}, arena.as<scratch>()));
    CHECK(flat.values<float>() == expected);
    CHECK(rest.values<float>() == floats(values.begin() + 16, values.end()));
  }
}

TEST_CASE("a call that does not suit a direct plan is refused, and nothing is written") {
  row_sums sums;
  const auto rows = [](std::int64_t count, std::int64_t length = 16) {
    return test_tensor(dtype::f32, dense({count, length}));
  };
  CHECK_REFUSED(sums.plan_for(rows(5), 25), shape_mismatch, "is past its bound (axis 0, expected 4, got 5)");
  CHECK_REFUSED(sums.plan_for(rows(2, 15), 10), shape_mismatch, "an input: wrong size (axis 1, expected 16, got 15)");
  CHECK_REFUSED(sums.plan_for(rows(1), 5), shape_mismatch, "has no elements");
  CHECK(!sums.plan_for(rows(2), 11).ok());
  CHECK_REFUSED(sums.plan_for(test_tensor(dtype::i8, dense({2, 16})), 10), dtype_mismatch, "expected f32, got i8");
  CHECK_REFUSED(sums.plans.plan_for(sums.model, sums.operators, {{nullptr, 0}}), invalid_argument,
                "inputs: wrong count");

  const test_tensor x = rows(2);
  const test_tensor flat(dtype::f32, dense({10}));
  const test_tensor rest = rows(1);
  const auto planned = must(sums.plan_for(x, 10));
  const fenced_bytes arena(planned->scratch_bytes());
  const auto run = [&](const any_const_view& input, const any_view& second, std::size_t missing = 0) {
    const any_view outputs[] = {flat, second};
    return planned->run(sums.operators, {&input, 1}, {outputs, 2}, {arena.data(), planned->scratch_bytes() - missing});
  };
  CHECK_REFUSED(run(test_tensor(dtype::f32, dense({2, 16}, {1, 0})), rest), layout_mismatch, "another stride");
  CHECK_REFUSED(run(x, rows(2)), shape_mismatch, "outputs");
  CHECK_REFUSED(run(x, *slice(x.view(), 0, 0, 1)), overlap, "outputs");
  CHECK_REFUSED(run(x, rest, 1), short_buffer, "the arena");
  CHECK((flat.untouched() && rest.untouched()));
}

TEST_CASE("only so many plans are kept, and one that is in use outlives that") {
  row_sums sums;
  const test_tensor wide(dtype::f32, dense({2, 64}));
  const auto with_gap = [&](index_t gap) {
    return must(
        sums.plan_for(must(any_const_view::from_strides(wide.view().data(), dtype::f32, {2, 16}, {16 + gap, 1})), 10));
  };
  const auto first = with_gap(0);
  const auto second = with_gap(1);
  for (index_t gap = 2; gap < 30; ++gap) CHECK(with_gap(gap) != with_gap(1));
  CHECK((first.use_count() == 1 && second.use_count() == 2));
}

TEST_CASE("a blob that is cut short, changed in any byte or of a later version is refused") {
  const std::string whole = blob_of_row_sums();
  const auto reading = [](const std::string& blob) { return read_blob(blob.data(), blob.size()).status(); };
  for (std::size_t i = 0; i < whole.size(); ++i) {
    std::string changed = whole;
    changed[i] ^= 16;
    REQUIRE(reading(changed).code() == (i / 4 == 1 ? errc::unsupported : errc::bad_format));
    REQUIRE(reading(whole.substr(0, i)).code() == errc::bad_format);
  }
  CHECK_REFUSED(reading(std::string(whole).replace(4, 1, "\2")), unsupported, "version (expected 1, got 2)");
  // Stored programs depend on this.
  CHECK(detail::read<std::uint64_t>(&whole[8]) == 0x8CE11CC6C6DF11F5U);
}

TEST_CASE("a line of a blob that makes no sense is named") {
  const std::pair<const char*, const char*> cases[] = {
      {"sine y x", "'y': unknown operator 'sine'"},
      {"relu y z", "'y': reads 'z': no earlier node has this name"},
      {"relu x x", "'x': an earlier node has this name"},
      {"linear y x channels=2", "'y': y.weights: the blob has no such array"},
      {"constant k sizes=3 dtype=f32", "'k': k: wrong size"},
      {"constant k sizes=2", "'k': k: wrong dtype"},
      {"array k dtype=i8 sizes=0", "'k': ends past the blob's end"},
      {"array j dtype=i8 sizes=-1", "'j': "},
      {"linear y x channels=2 weights=int4 group=3", "'y': group: must be even"},
      {"vary x axis=0 by=2", "'x': unknown setting 'by'"},
  };
  for (const auto& [line, cause] : cases) {
    const std::string blob =
        made_blob(std::string("array k dtype=f32 sizes=2\ninput x sizes=1,4\n") + line, {bytes_of<float>({1, 2})});
    std::string explanation;
    CHECK_REFUSED(read_blob(blob.data(), blob.size(), &explanation), bad_format, "node 4");
    CHECK(explanation.substr(0, 20 + std::strlen(cause)) == "line 4 of the blob, " + std::string(cause));
  }
}
