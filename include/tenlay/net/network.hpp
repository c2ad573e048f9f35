#pragma once

#include <array>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "tenlay/core/detail/heap_guard.hpp"
#include "tenlay/layout/any_tensor.hpp"
#include "tenlay/net/layer.hpp"
#include "tenlay/plan/detail/shapes.hpp"
#include "tenlay/plan/options.hpp"

namespace tenlay::detail {
class rewriter;

template <class Layer, class = void>
inline constexpr std::nullptr_t evaluator_of = nullptr;
template <class Layer>
inline constexpr auto evaluator_of<Layer, std::void_t<decltype(&Layer::evaluate)>> = &Layer::evaluate;
}  // namespace tenlay::detail

namespace tenlay::net {

/// The result of one node of a network.
struct tensor {
  int node = plan::none;
};

/// A stored integer q stands for scale * (q - zero_point).
struct scheme {
  double scale = 1;
  std::int32_t zero_point = 0;

  TENLAY_KEYED constexpr bool operator==(const scheme& other) const noexcept {
    return detail::bit_cast<std::uint64_t>(scale) == detail::bit_cast<std::uint64_t>(other.scale) &&
           zero_point == other.zero_point;
  }
};

/// What a network knows of a node's result, beyond how to plan it.
struct node_facts {
  dims sizes{-1};  ///< Logical.
  dtype type = dtype::i8;
  net::scheme scheme{};
  any_const_view values{};  ///< Of a constant.
  /// Of an input or an output: the caller sees it permuted by these, such as 0,2,3,1 for N,H,W,C sizes.
  dims caller_axes{};
  int origin = plan::none;  ///< Its place in the file that it came from.
  std::array<tensor, plan::max_inputs> inputs{};
  /// The layer's own, if each of its results depends on one value of each of two inputs. Passes make tables with it.
  status (*evaluate)(const layer& settings, const any_const_view& a, const any_const_view& b,
                     const any_view& output) = nullptr;
  /// The layer's `node`, for inputs of other sizes.
  result<plan::node> (*describe)(const layer& settings, input_list inputs) = nullptr;
};

/// A graph of layers, with its quantization and its weights. A node follows those that it reads, and is checked as it
/// is added. A call that fails adds nothing.
///
/// Views in layers and constants are borrowed, unless they came from `keep`. Names are copied; one that is empty or
/// taken gets a number.
class network {
 public:
  TENLAY_KEYED result<tensor> input(std::string_view name, const dims& sizes, dtype type, scheme quantized = {},
                                    const dims& caller_axes = {}) noexcept {
    return append(name, plan::input("", sizes, type), {nullptr, 0}, {{}, {}, quantized, {}, caller_axes});
  }

  /// @param values Row-major.
  TENLAY_KEYED result<tensor> constant(std::string_view name, kept_view values, scheme quantized = {}) noexcept {
    TENLAY_TRY(values.check().about("values"));
    TENLAY_TRY(
        detail::check_dense_in(values.sizes(), values.strides(), contiguous_order(values.rank())).about("values"));
    return append(name, plan::constant("", values.sizes(), values.dtype()), {nullptr, 0}, {{}, {}, quantized, values});
  }

  /// One size may be -1. It moves nothing.
  TENLAY_KEYED result<tensor> reshape(std::string_view name, tensor x, const dims& sizes) noexcept {
    return reshape(name, x, sizes, facts(x).scheme);
  }

  /// The same, where the stored values then stand for others.
  TENLAY_KEYED result<tensor> reshape(std::string_view name, tensor x, const dims& sizes, scheme quantized) noexcept {
    return append(name, plan::reshape("", "", sizes), {&x, 1}, {{}, {}, quantized});
  }

  /// As `plan::slice`. It moves nothing.
  TENLAY_KEYED result<tensor> slice(std::string_view name, tensor x, const dims& starts, const dims& sizes,
                                    const dims& steps) noexcept {
    return append(name, plan::slice("", "", starts, sizes, steps), {&x, 1}, {{}, {}, facts(x).scheme});
  }

  /// @param quantized Of its result. It is there for whoever reads the network: a layer has its own settings.
  template <class Layer>
  TENLAY_KEYED result<tensor> add(std::string_view name, const Layer& settings, plan::list<tensor> inputs,
                                  scheme quantized = {}) noexcept {
    static_assert(
        Layer::input_count == any_count || (Layer::input_count >= 1 && Layer::input_count <= plan::max_inputs),
        "tenlay: a layer has from 1 to plan::max_inputs inputs");
    const int count =
        Layer::input_count == any_count ? detail::smaller(inputs.size(), plan::max_inputs) : Layer::input_count;
    if (inputs.size() != count)
      return status(errc::invalid_argument, "has the wrong number of inputs").expecting(count).got(inputs.size());
    plan::planned_tensor given[plan::max_inputs];
    TENLAY_TRY(gather(inputs, given));
    const result<plan::node> node = settings.node({given, count});
    TENLAY_TRY(node.status());
    return detail::guarding_heap([&] {
      const auto kept = std::make_shared<const Layer>(settings);
      owned_.push_back(kept);
      node_facts known{{}, {}, quantized};
      known.evaluate = detail::evaluator_of<Layer>;
      known.describe = describe<Layer>;
      return append(name, *node, inputs, known, layer(kept.get()));
    });
  }

  template <class Layer>
  TENLAY_KEYED result<tensor> add(std::string_view name, const Layer& settings, std::initializer_list<tensor> inputs,
                                  scheme quantized = {}) noexcept {
    return add(name, settings, plan::list<tensor>(inputs.begin(), static_cast<int>(inputs.size())), quantized);
  }

  TENLAY_KEYED status output(tensor x, const dims& caller_axes = {}) noexcept {
    return append("", plan::output(""), {&x, 1}, {{}, {}, facts(x).scheme, {}, caller_axes}).status();
  }

  /// Takes a tensor over. The view stays valid while the network lives, even if it is moved.
  TENLAY_KEYED result<any_view> keep(any_tensor values) noexcept {
    TENLAY_TRY(values.view().check().about("values"));
    return detail::guarding_heap([&]() -> result<any_view> {
      const auto kept = std::make_shared<any_tensor>(std::move(values));
      owned_.push_back(kept);
      return kept->view();
    });
  }

  /// Sets the `origin` of the nodes that are added from here on.
  TENLAY_KEYED void set_origin(int origin) noexcept { origin_ = origin; }

  /// These lists go by a node's index, and last until the next node is added.
  TENLAY_KEYED plan::list<plan::node> nodes() const& noexcept { return detail::listed(nodes_); }
  TENLAY_KEYED layer_list layers() const& noexcept { return detail::listed(layers_); }
  TENLAY_KEYED const node_facts& facts(tensor x) const& noexcept { return detail::listed(facts_)[x.node]; }
  void nodes() const&& = delete;
  void layers() const&& = delete;
  void facts(tensor x) const&& = delete;

  /// So that a runner can be created from it.
  TENLAY_KEYED operator layer_list() const& noexcept { return layers(); }
  operator layer_list() const&& = delete;

  TENLAY_KEYED network() noexcept = default;
  TENLAY_KEYED network(network&&) noexcept = default;
  TENLAY_KEYED network& operator=(network&&) noexcept = default;
  TENLAY_KEYED ~network() = default;

 private:
  friend class detail::rewriter;

  template <class Layer>
  TENLAY_KEYED static result<plan::node> describe(const layer& settings, input_list inputs) noexcept {
    return settings.as<Layer>()->node(inputs);
  }

  /// @pre there is room for them.
  TENLAY_KEYED status gather(plan::list<tensor> inputs, plan::planned_tensor* found) const noexcept {
    for (const tensor x : inputs) {
      if (x.node < 0 || x.node >= nodes().size() || nodes()[x.node].kind == plan::op::output)
        return {errc::invalid_argument, "reads no tensor of this network: did an earlier call fail?"};
      *found++ = {facts(x).sizes, facts(x).type};
    }
    return {};
  }

  TENLAY_KEYED result<tensor> append(std::string_view name, plan::node node, plan::list<tensor> inputs,
                                     node_facts known, layer computed = {}) noexcept {
    if (nodes_.size() >= plan::max_nodes) return status(errc::unsupported, "too many nodes").expecting(plan::max_nodes);
    plan::planned_tensor given[plan::max_inputs];
    TENLAY_TRY(gather(inputs, given));
    node.name = "unnamed";
    node.input_count = 0;
    for (const tensor x : inputs) {
      known.inputs[node.input_count] = x;
      node.add_input(nodes()[x.node].name);
    }
    TENLAY_TRY(detail::check_node(node));
    const result<detail::shaped> shape = detail::planned_shape(node, [&](std::size_t i) {
      return detail::shaped{given[i].sizes, given[i].type};
    });
    TENLAY_TRY(shape.status());
    if (known.caller_axes.empty() && known.caller_axes.valid())
      known.caller_axes = contiguous_order(shape->sizes.size());
    TENLAY_TRY(check_dim_order(known.caller_axes, shape->sizes.size()).about("caller_axes"));
    known.sizes = shape->sizes;
    known.type = shape->type;
    known.origin = origin_;

    return detail::guarding_heap([&]() -> result<tensor> {
      node.name = node.kind == plan::op::output ? std::string_view() : new_name(std::string(name));
      make_room(nodes_), make_room(layers_), make_room(facts_);
      nodes_.push_back(node);
      layers_.push_back(computed);
      facts_.push_back(known);
      return tensor{nodes().size() - 1};
    });
  }

  TENLAY_KEYED std::string_view new_name(std::string name) {
    while (name.empty() || names_.count(name) != 0) name += "#" + std::to_string(nodes_.size());
    return *names_.insert(name).first;
  }

  /// So that the three lists grow together or not at all.
  template <class T>
  TENLAY_KEYED static void make_room(std::vector<T>& values) {
    if (values.size() == values.capacity()) values.reserve(2 * values.size() + 1);
  }

  std::vector<plan::node> nodes_;
  std::vector<layer> layers_;
  std::vector<node_facts> facts_;
  std::set<std::string> names_;
  std::vector<std::shared_ptr<const void>> owned_;
  int origin_ = plan::none;
};

}  // namespace tenlay::net

/// @cond SPECIALISATIONS
template <>
inline constexpr bool tenlay::detail::lends_its_memory<tenlay::net::network> = true;
/// @endcond
