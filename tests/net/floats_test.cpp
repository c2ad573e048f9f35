// Networks of float layers: every plan of one, simplified or not, gives what its layers give one by one.
#include <tenlay/net.hpp>

#include <list>

#include "tests/support/expect.hpp"
#include "tests/support/floats.hpp"

using namespace tenlay;
using namespace testing;

namespace {

/// Every tensor has the same sizes, so any layer can follow any other.
class float_chain {
 public:
  static inline const shape sizes{1, 8, 12, 8};

  explicit float_chain(std::uint64_t seed) : random_(seed), made_{must(model.input("x", as_dims(sizes), dtype::f32))} {
    for (int i = random_.between(3, 8); i > 0; --i)
      made_.push_back(next_layer(made_.back(), made_[random_.below(made_.size())]));
    must(model.output(made_.back()));
    must(model.output(add(net::reduce_f32({reduction::mean, {2, 3}}), {made_.back()})));
  }

  net::network model;

 private:
  template <class Layer>
  net::tensor add(const Layer& layer, std::initializer_list<net::tensor> inputs) {
    return must(model.add("", layer, inputs));
  }

  any_const_view values(const shape& own) {
    floats drawn = fractions(random_, count_of(own));
    for (float& value : drawn) value /= 4;
    return kept_.emplace_back(test_tensor::of(dense(own), drawn));
  }

  net::tensor conv(net::tensor x, index_t kernel, index_t side, index_t groups = 1) {
    return add(net::conv_f32(values({8, 8 / groups, kernel, kernel}), values({8}),
                             {{1, 1}, {1, 1}, {side, side, side, side}, groups}),
               {x});
  }

  net::tensor relu(net::tensor x) { return add(net::activation_f32({unary_kind::clamp, 1, {0, no_clamp.high}}), {x}); }
  net::tensor padded(net::tensor x, float value) { return add(net::pad{{0, 0, 1, 1}, {0, 0, 1, 1}, 0, value}, {x}); }

  net::tensor next_layer(net::tensor x, net::tensor other) {
    switch (random_.between(0, 11)) {
      case 0: return relu(add(net::add_f32(binary_f32_params{}), {conv(x, 3, 1), other}));
      case 1: return add(net::add_f32(binary_f32_params{}), {other, conv(x, 5, 2, 8)});
      case 2: return conv(padded(x, random_.pick({0.0F, 1.0F})), 3, 0);
      case 3: return add(net::max_pool_f32(pool2d_f32_params{{3, 3}}), {padded(random_.one_in(2) ? relu(x) : x, 0)});
      case 4: return add(net::add_f32(binary_f32_params{}), {relu(conv(x, 1, 0)), other});
      case 5:
        return add(net::mul_f32(binary_f32_params{}), {add(net::activation_f32({activation::logistic}), {x}), other});
      case 6:
        return add(net::resize_f32({{12, 8}, interpolation::bilinear, sampling::centers}),
                   {add(net::avg_pool_f32({{3, 2}, {2, 2}}), {x})});
      case 7: return add(net::softmax_f32(softmax_f32_params{random_.between(1, 3)}), {x});
      case 8: return relu(add(net::linear_f32(values({8, 8}), no_bias), {x}));
      case 9: return add(net::matmul_f32(), {x, must(model.constant("", values({8, 8})))});
      case 10:
        return add(net::transposed_conv_f32(values({8, 8, 2, 2}), no_bias, {{{2, 2}}}),
                   {add(net::max_pool_f32({{2, 2}, {2, 2}}), {x})});
      default:
        return add(net::layer_norm_f32({1, 1}),
                   {x, must(model.constant("", values({8}))), must(model.constant("", values({8})))});
    }
  }

  random_source random_;
  std::list<test_tensor> kept_;
  std::vector<net::tensor> made_;
};

template <class Layer>
int layers_of_type(const net::network& model) {
  return static_cast<int>(std::count_if(model.layers().begin(), model.layers().end(),
                                        [](const net::layer& any) { return any.as<Layer>() != nullptr; }));
}

}  // namespace

TEST_CASE("a float network gives the same under every strategy, simplified or not") {
  int joined_sums = 0;
  int joined_pads = 0;
  int streamed = 0;
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    CAPTURE(seed);
    random_source random(seed);
    const test_tensor x = test_tensor::of(dense(float_chain::sizes), fractions(random, count_of(float_chain::sizes)));
    std::vector<bounded> wanted[2];
    const auto check = [&](const net::network& model, const plan::options& chosen) {
      const net::runner runner = must(seed % 4 == 0 ? net::runner::create_in_place(model) : net::runner::create(model));
      const net::planned_network planned = must(net::plan_network(model, runner, chosen));
      streamed += planned.scheduled().calls.size() > planned.scheduled().steps.size() ? 1 : 0;
      const test_tensor outputs[] = {{dtype::f32, dense(float_chain::sizes)}, {dtype::f32, dense({1, 8, 1, 1})}};
      must(runner.run(planned, {x}, {outputs[0], outputs[1]}));
      for (const int i : {0, 1}) {
        if (!wanted[i].empty()) REQUIRE(first_miss(outputs[i], wanted[i]) == no_miss);
        wanted[i].clear();
        for (const float value : floats_in(outputs[i])) wanted[i].push_back({static_cast<double>(value), 1e-4});
      }
    };
    float_chain chain(seed);
    check(chain.model, {plan::strategy::explicit_layout});
    joined_sums += layers_of_type<net::add_f32>(chain.model);
    joined_pads += layers_of_type<net::pad>(chain.model);
    const net::network simple = must(net::simplified(std::move(chain.model)));
    joined_sums -= layers_of_type<net::add_f32>(simple);
    joined_pads -= layers_of_type<net::pad>(simple);
    for (const plan::strategy strategy : plan::all_strategies)
      check(simple, {strategy, plan::memory_planner::search, 16, true, 1});
  }
  CHECK(joined_sums > 20);
  CHECK(joined_pads > 10);
  CHECK(streamed > 10);
}

TEST_CASE("a float layer refuses what it could not run") {
  net::network model;
  const test_tensor weights(dtype::f32, dense({2, 2, 3, 3}));
  const net::tensor x = must(model.input("x", {1, 2, 5, 5}, dtype::f32));
  const net::tensor bytes = must(model.input("bytes", {1, 2, 5, 5}, dtype::i8));
  const net::tensor small = must(model.input("small", {1, 2, 3, 3}, dtype::f32));
  const net::conv_f32 conv(weights.view(), no_bias);
  CHECK_REFUSED(model.add("", conv, {bytes}), dtype_mismatch, "input: must be f32 or bf16");
  CHECK_REFUSED(model.add("", conv, {x, x}), shape_mismatch, "a later input");
  CHECK_REFUSED(model.add("", conv, {x, small}), unsupported, "keeps the height");
  CHECK_REFUSED(model.add("", conv, {x, small, small}), invalid_argument, "too many inputs");
  CHECK_REFUSED(model.add("", net::add_f32(binary_f32_params{}), {x, bytes}), dtype_mismatch, "must be f32 or bf16");
  CHECK_REFUSED(model.add("", net::add_f32(binary_f32_params{{1, 0}}), {x, x}), invalid_argument, "clamp");
  CHECK_REFUSED(model.add("", net::matmul_f32(), {x, small}), shape_mismatch, "b");
  must(model.output(must(model.add("", conv, {x}))));
  CHECK_REFUSED(net::int8_runner::create(model), unsupported, "does not know the type");
}
