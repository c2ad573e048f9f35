// What reading any operator of a .tflite file needs.
#pragma once

#include "tenlay/io/detail/tflite_graph.hpp"

namespace tenlay {

/// Whose arithmetic to follow, where the two differ.
enum class tflite_runtime : std::uint8_t {
  micro,   ///< TensorFlow Lite Micro's reference kernels.
  litert,  ///< LiteRT's, whose fully connected layers round once.
};

struct tflite_options {
  tflite_runtime runtime = tflite_runtime::micro;
  /// Whether an operator that is not supported becomes a `net::opaque` for each output, in place of a failure.
  bool keeps_unsupported = false;
};

namespace detail {
inline namespace TENLAY_ISA_KEY {

/// One operator of the file, on its way into the network. It keeps its first failure, after which its calls give values
/// that are safe to use and mean nothing.
class tflite_node {
 public:
  tflite_node(tflite_graph& into, const tflite_operator& entry, tflite_runtime followed)
      : graph(into), file(into.file), runtime(followed), entry_(entry) {
    require(entry.outputs.count > 0, errc::bad_format, "has no output");
    output = declaration(index_of_output(0));
  }

  /// Only LiteRT has uint8.
  bool follows_litert() const noexcept { return runtime == tflite_runtime::litert || output.type == dtype::u8; }

  /// Finds `x`, which is the input at this position, in the form in which all inputs are read and outputs made.
  void open(int position, tflite_form form) {
    form_ = form;
    output_scheme = take(file.scheme_of(output));
    x = input_at(position);
    input = graph.model.facts(x);
  }

  status failure() const noexcept { return file.in.ok() ? failure_ : file.in.failure(); }
  bool ok() const noexcept { return failure().ok(); }
  void check(const status& outcome) noexcept { failure_ = failure_.ok() ? outcome : failure_; }
  void require(bool holds, errc code, const char* otherwise) noexcept {
    check(holds ? status() : status(code, otherwise));
  }
  template <class T>
  T take(result<T> outcome, const char* subject = nullptr) {
    check(subject == nullptr ? outcome.status() : outcome.status().about(subject));
    return outcome.ok() ? *std::move(outcome) : T();
  }

  std::int64_t input_count() const noexcept { return entry_.inputs.count; }
  std::int64_t output_count() const noexcept { return entry_.outputs.count; }
  int index_of_input(std::int64_t position) noexcept { return file.index_in(entry_.inputs, position); }
  int index_of_output(std::int64_t position) noexcept { return file.index_in(entry_.outputs, position); }

  tflite_tensor declaration(int index) { return take(graph.declaration(index)); }
  net::tensor input_at(std::int64_t position) {
    check(file.scheme_of(declaration(index_of_input(position))).status());
    return take(graph.get(index_of_input(position), form_));
  }
  /// A constant input that lists sizes or axes.
  dims numbers_at(std::int64_t position) { return take(graph.numbers_of(index_of_input(position))); }

  template <class Integer>
  Integer option(int id, Integer if_absent = 0) noexcept {
    return file.in.scalar<Integer>(entry_.options, id, if_absent);
  }
  bool flag(int id) noexcept { return option<std::uint8_t>(id) != 0; }
  double real_option(int id) noexcept { return static_cast<double>(bit_cast<float>(option<std::uint32_t>(id))); }
  /// From two options, the width first.
  size2d pair_option(int id, std::int32_t if_absent = 0) noexcept {
    return {option<std::int32_t>(id + 1, if_absent), option<std::int32_t>(id, if_absent)};
  }

  /// Real bounds in steps of the output. They round in float, with ties away from zero.
  int8_range bounds(double low, double high) const noexcept {
    const auto step_of = [&](double bound) {
      return static_cast<std::int32_t>(clamped<std::int64_t>(
          nearest_step(in_float(quotient(bound, output_scheme.scale))) + output_scheme.zero_point, -128, 127));
    };
    return {step_of(low), step_of(high)};
  }
  static constexpr double unbounded = 0x1p200;

  /// From the option that names a fused activation.
  float_range real_clamp(int id) noexcept {
    const auto code = option<std::int8_t>(id);
    if (code < 0 || code > 3) check(status(errc::unsupported, "its fused activation is not a clamp").got(code));
    return code == 0 ? no_clamp : code == 2 ? float_range{-1, 1} : float_range{0, code == 3 ? 6 : no_clamp.high};
  }

  int8_range clamp(int id) noexcept {
    const float_bounds real(real_clamp(id));
    return bounds(real.has_low ? static_cast<double>(real.range.low) : -unbounded,
                  real.has_high ? static_cast<double>(real.range.high) : unbounded);
  }

  bool takes_floats() const noexcept { return input.type == dtype::f32; }

  bool is_image() const noexcept { return form_ == tflite_form::image; }
  /// Between a list that goes by the file's axes, and one that goes by the form's.
  dims in_form(const dims& list) const noexcept {
    return is_image() && list.size() == 4 ? gathered(list, to_image_axes) : list;
  }
  dims as_declared(const dims& list) const noexcept {
    return is_image() && list.size() == 4 ? gathered(list, from_image_axes) : list;
  }
  /// One of the file's, counted from the start. A tensor may be about to gain some.
  int declared_axis(std::int64_t axis, int gained = 0) {
    return take(resolve_axis(saturated<int>(axis), input.sizes.size() + gained), "axis");
  }
  int axis_in_form(int axis) const noexcept { return is_image() ? static_cast<int>(from_image_axes[axis]) : axis; }

  /// The output's sizes as the file declares them. The first that is free is -1.
  dims declared_sizes() const noexcept {
    dims sizes = output.sizes;
    int axis = 0;
    while (axis < sizes.size() && !output.is_free(axis)) ++axis;
    if (axis < sizes.size()) sizes[axis] = -1;
    return sizes;
  }

  template <class Layer>
  net::tensor add(const Layer& settings, std::initializer_list<net::tensor> inputs) {
    return ok() ? take(graph.model.add(output.name, settings, inputs, output_scheme)) : net::tensor();
  }
  net::tensor reshape(net::tensor from, const dims& sizes) {
    return take(graph.model.reshape(std::string(graph.model.nodes()[from.node].name), from, sizes));
  }

  /// Makes its one output with a layer on `x`.
  template <class Layer>
  void make(const Layer& settings) {
    finish(add(settings, {x}));
  }

  /// @param sizes If given, those that the output has in the file, which may have other axes than the form.
  void finish(net::tensor made, const std::optional<dims>& sizes = {}) {
    const net::node_facts known = graph.model.facts(made);
    const bool keeps_form = !sizes || *sizes == as_declared(known.sizes);
    if (!keeps_form && is_image()) made = take(graph.model.add("", net::permute{from_image_axes}, {made}));
    const int index = index_of_output(finished_++);
    const tflite_tensor declared = declaration(index);
    const net::scheme scheme = take(file.scheme_of(declared));
    if (!keeps_form || !(known.scheme == scheme))
      made = take(graph.model.reshape(declared.name, made, keeps_form ? known.sizes : *sizes, scheme));
    if (ok()) check(graph.set(index, made, keeps_form ? form_ : tflite_form::declared));
  }

  std::int64_t finished() const noexcept { return finished_; }

  tflite_graph& graph;
  tflite_file& file;
  tflite_runtime runtime;
  tflite_tensor output;  // The first.
  net::scheme output_scheme;
  net::tensor x;
  net::node_facts input;

 private:
  tflite_operator entry_;
  tflite_form form_ = tflite_form::declared;
  status failure_;
  std::int64_t finished_ = 0;
};

}  // namespace TENLAY_ISA_KEY
}  // namespace detail

}  // namespace tenlay
