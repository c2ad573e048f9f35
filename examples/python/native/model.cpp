// `tenlay.Model`: a network that runs on the caller's arrays.
#include <nanobind/ndarray.h>
#include <nanobind/stl/string.h>

#include <memory>
#include <vector>

#include "bench/lab/model_file.hpp"
#include "bench/lab/values.hpp"
#include "examples/python/native/bindings.hpp"
#include "examples/python/native/reports.hpp"
#include "support/isa_limit.hpp"
#include "support/must.hpp"
#include "support/text.hpp"

namespace python {
namespace {

namespace net = tenlay::net;
using support::must;
using tenlay::any_tensor;
using tenlay::dtype;
using tenlay::detail::listed;
using array = nb::ndarray<nb::ro, nb::device::cpu>;
using code = nb::dlpack::dtype_code;

constexpr std::pair<dtype, code> dlpack_codes[] = {
    {dtype::f32, code::Float},    {dtype::i8, code::Int},      {dtype::u8, code::UInt},     {dtype::i32, code::Int},
    {dtype::i64, code::Int},      {dtype::bf16, code::Bfloat}, {dtype::f16, code::Float},   {dtype::f64, code::Float},
    {dtype::i16, code::Int},      {dtype::u16, code::UInt},    {dtype::u32, code::UInt},    {dtype::u64, code::UInt},
    {dtype::boolean, code::Bool}, {dtype::c64, code::Complex}, {dtype::c128, code::Complex}};

nb::dlpack::dtype dlpack_type(dtype type) {
  const auto* const row = std::find_if(std::begin(dlpack_codes), std::end(dlpack_codes),
                                       [&](const auto& next) { return next.first == type; });
  return {static_cast<std::uint8_t>(row->second), static_cast<std::uint8_t>(8 * size_of(type)), 1};
}

tenlay::any_const_view view_of(const array& given) {
  for (const auto& row : dlpack_codes) {
    if (dlpack_type(row.first) != given.dtype()) continue;
    return must(tenlay::any_const_view::from_strides(given.data(), row.first, {given.shape_ptr(), given.ndim()},
                                                     {given.stride_ptr(), given.ndim()}),
                "an input");
  }
  throw std::runtime_error("an input: tenlay has no such dtype");
}

/// NumPy has no bf16.
nb::object as_numpy(any_tensor values) {
  if (values.view().dtype() == dtype::bf16) {
    any_tensor wide = lab::make_tensor(dtype::f32, values.view().sizes());
    must(tenlay::convert(values, wide));
    values = std::move(wide);
  }
  const tenlay::any_view elements = values.view();
  const std::vector<std::size_t> shape(elements.sizes().begin(), elements.sizes().end());
  const nb::capsule owner(new any_tensor(std::move(values)),
                          [](void* held) noexcept { delete static_cast<any_tensor*>(held); });
  return nb::ndarray<nb::numpy>(elements.data(), shape.size(), shape.data(), owner, nullptr,
                                dlpack_type(elements.dtype()))
      .cast();
}

/// Threads may share one. The GIL guards its plans and its spare arenas.
class model {
 public:
  model(const nb::bytes& path, const nb::bytes& weights, int threads, bool litert) : pool_(threads) {
    if (threads < 1 || threads > 256) throw std::runtime_error("threads: must be from 1 to 256");
    if (pool_.concurrency() != threads) throw std::runtime_error("threads: this build has no OpenMP");
    lab::options given;
    given.network = bytes_in(path);
    given.weights = bytes_in(weights);
    given.as_litert = litert;
    given.needs_outline = true;
    if ((given.network + given.weights).find('\0') != std::string::npos) throw nb::value_error("embedded null byte");

    const nb::gil_scoped_release unlocked;
    support::input_files files;
    lab::value_source values(given.weights, files);
    subject_ = lab::read_model(given, values, files);
    has_seeded_weights_ = values.has_seeded();
    auto created = net::runner::create(subject_.network);
    subject_.must(created.status());
    operators_ = *std::move(created);
    can_run_ = subject_.unsupported().empty();
  }

  nb::object call(const nb::args& given) {
    if (!can_run_) subject_.check_supported();
    std::vector<array> held(given.size());
    std::vector<tenlay::any_const_view> inputs(given.size());
    for (std::size_t i = 0; i < given.size(); ++i) {
      if (!nb::try_cast(given[i], held[i], false))
        throw nb::type_error(
            "an input must be a NumPy array in this machine's byte order, or a DLPack tensor on the CPU");
      inputs[i] = view_of(held[i]);
    }
    const auto found = plans_.plan_for(subject_.network, operators_, {listed(inputs)}, pool_);
    subject_.must(found.status());
    const net::direct_plan& planned = **found;

    std::vector<any_tensor> results;
    std::vector<tenlay::any_view> outputs;
    for (const tenlay::any_const_view& wanted : planned.outputs())
      outputs.push_back(results.emplace_back(lab::make_tensor(wanted.dtype(), wanted.sizes())).view());
    any_tensor arena = spare_arena(planned.scratch_bytes());
    tenlay::status outcome;
    {
      const nb::gil_scoped_release unlocked;
      pool_.with_team([&](const tenlay::executor& team) {
        outcome = planned.run(operators_, listed(inputs), listed(outputs), lab::as_arena(arena), team);
      });
    }
    spare_arenas_.push_back(std::move(arena));
    subject_.must(outcome);

    if (results.size() == 1) return as_numpy(std::move(results[0]));
    nb::list all;
    for (any_tensor& next : results) all.append(as_numpy(std::move(next)));
    return nb::tuple(all);
  }

  nb::dict plan(const std::string& strategy) const { return plan_of(planned_as(strategy), operators_); }

  nb::list times(const std::string& strategy, int runs) {
    if (runs < 1 || runs > 1'000'000) throw std::runtime_error("runs: must be from 1 to 1000000");
    subject_.check_supported();
    if (subject_.inputs.empty()) {
      support::input_files none;
      lab::value_source seeded("", none);
      lab::add_inputs(subject_, {}, seeded, none);
    }
    return times_of(planned_as(strategy), operators_, runs);
  }

  const lab::model& subject() const { return subject_; }
  bool has_seeded_weights() const { return has_seeded_weights_; }

 private:
  lab::trial planned_as(const std::string& strategy) const {
    return {subject_, operators_, lab::strategy_named(strategy), pool_};
  }

  any_tensor spare_arena(std::size_t bytes) {
    while (!spare_arenas_.empty()) {
      any_tensor last = std::move(spare_arenas_.back());
      spare_arenas_.pop_back();
      if (lab::as_arena(last).size >= bytes) return last;
    }
    return lab::make_tensor(dtype::u8, {bytes});
  }

  tenlay::openmp_pool pool_;
  lab::model subject_;
  net::runner operators_;
  bool can_run_ = false;
  bool has_seeded_weights_ = false;
  net::direct_plans plans_;
  std::vector<any_tensor> spare_arenas_;
};

}  // namespace

void bind_model(nb::module_& module) {
  using nb::arg;
  using tenlay::plan::op;
  nb::class_<model>(module, "Model")
      .def(nb::init<const nb::bytes&, const nb::bytes&, int, bool>(), arg("path"), arg("weights"), arg("threads"),
           arg("litert"))
      .def("__call__", &model::call)
      .def("plan", &model::plan, arg("strategy") = "nhwc_io")
      .def("times", &model::times, arg("strategy") = "nhwc_io", arg("runs") = 15)
      .def(
          "verdicts", [](const model& self, const std::string& target) { return verdicts_of(self.subject(), target); },
          arg("target"))
      .def_prop_ro("inputs", [](const model& self) { return sides_of(self.subject().network, op::input); })
      .def_prop_ro("outputs", [](const model& self) { return sides_of(self.subject().network, op::output); })
      .def_prop_ro("has_seeded_weights", &model::has_seeded_weights);
  module.def("set_isa_limit", support::limit_isa_to, arg("tier"));
}

}  // namespace python
