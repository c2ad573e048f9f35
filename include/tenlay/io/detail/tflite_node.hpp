// What reading any operator of a .tflite file needs. Constants are derived as TensorFlow Lite Micro derives them.
#pragma once

#include "tenlay/io/detail/tflite_graph.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

/// The weights of a convolution or a linear layer, with what goes with them.
struct tflite_weights {
  any_const_view values, bias = no_bias, multipliers, shifts;
};

/// One operator of the file, on its way into the network.
class tflite_node {
 public:
  tflite_node(tflite_graph& into, const tflite_operator& entry) noexcept
      : graph(into), file(into.file), entry_(entry) {}

  /// Reads the declarations of its output and of its first input.
  status open(tflite_form form) {
    if (entry_.outputs.count != 1) return status(errc::bad_format, "must have one output").got(entry_.outputs.count);
    const result<tflite_tensor> declared = file.tensor_at(file.index_in(entry_.outputs, 0));
    TENLAY_TRY(declared.status());
    const result<net::scheme> scheme = file.scheme_of(*declared);
    TENLAY_TRY(scheme.status());
    output = *declared;
    output_scheme = *scheme;
    form_ = output.sizes.size() == 4 ? form : tflite_form::declared;
    const result<net::tensor> first = input_at(0);
    x = *first;
    input = graph.model.facts(x);
    return first.status();
  }

  /// In which its inputs are read and its output is made.
  tflite_form form() const noexcept { return form_; }
  std::int64_t input_count() const noexcept { return entry_.inputs.count; }
  int index_of_input(int position) noexcept { return file.index_in(entry_.inputs, position); }
  result<net::tensor> input_at(int position) { return graph.get(index_of_input(position), form_); }

  template <class Integer>
  Integer option(int id, Integer if_absent = 0) noexcept {
    return file.in.scalar<Integer>(entry_.options, id, if_absent);
  }

  /// From two options, the width first.
  size2d pair_option(int id, std::int32_t if_absent = 0) noexcept {
    return {option<std::int32_t>(id + 1, if_absent), option<std::int32_t>(id, if_absent)};
  }

  /// From the option that names a fused activation.
  result<int8_range> clamp(int id) noexcept {
    const auto step_of = [&](float bound) {
      const float steps = clamped(quotient(bound, static_cast<float>(output_scheme.scale)), -256.0F, 256.0F);
      const auto rounded = static_cast<std::int32_t>(static_cast<double>(steps) + (bound < 0 ? -0.5 : 0.5));
      return clamped<std::int32_t>(rounded + output_scheme.zero_point, -128, 127);
    };
    switch (option<std::int8_t>(id)) {
      case 0: return int8_range{-128, 127};
      case 1: return int8_range{step_of(0), 127};
      case 2: return int8_range{step_of(-1), step_of(1)};
      case 3: return int8_range{step_of(0), step_of(6)};
      default: return status(errc::unsupported, "its fused activation is not a clamp").got(option<std::int8_t>(id));
    }
  }

  /// From option 0. SAME puts an odd row or column at the end.
  result<padding2d> padding(size2d kernel, size2d stride, size2d dilation) noexcept {
    TENLAY_TRY(check_rank(output.sizes.size(), 4).about("output"));
    const window sliding = make_window(kernel, stride, dilation, {});
    TENLAY_TRY(check_window(sliding));
    const auto kind = option<std::int8_t>(0);
    if (kind == 1) return padding2d{};
    if (kind != 0) return status(errc::bad_format, "its padding is neither SAME nor VALID").got(kind);
    const auto total = [](const window_axis& axis, std::int64_t size) {
      return larger<index_t>(span_of(axis) - 1 - static_cast<index_t>(size - 1) % axis.stride, 0);
    };
    const index_t rows = total(sliding.height, input.sizes[2]);
    const index_t columns = total(sliding.width, input.sizes[3]);
    return padding2d{rows / 2, columns / 2, rows - rows / 2, columns - columns / 2};
  }

  /// A constant input that lists sizes or axes.
  result<dims> numbers_at(int position) {
    const result<tflite_tensor> constant = file.tensor_at(index_of_input(position));
    TENLAY_TRY(constant.status());
    TENLAY_TRY(file.values_of(*constant).status());
    if (constant->type != dtype::i64) TENLAY_TRY(check_dtype(constant->type, dtype::i32).about("its settings"));
    const std::int64_t count = saturating_count(constant->sizes);
    if (count > max_rank) return status(errc::unsupported, "its settings are too many").got(count);
    dims numbers;
    for (std::int64_t i = 0; i < count; ++i) numbers.push_back(file.integer_at(*constant, i));
    return numbers;
  }

  /// From inputs 1 and 2. @param channel_axis Of the output's channels, in the weights.
  /// @param is_linear With one scale, such a layer multiplies it by the input's in float.
  result<tflite_weights> weights(int rank, int channel_axis, bool is_linear) {
    if (input.type != dtype::i8) return status(errc::unsupported, "only int8 is supported, and its input is float");
    const result<tflite_tensor> declared = file.tensor_at(index_of_input(1));
    TENLAY_TRY(declared.status());
    TENLAY_TRY(check_dtype(declared->type, dtype::i8).about("weights"));
    TENLAY_TRY(check_rank(declared->sizes.size(), rank).about("weights"));
    const result<any_const_view> values = file.values_of(*declared);
    TENLAY_TRY(values.status());
    const std::int64_t channels = declared->sizes[channel_axis];
    const std::int64_t scales = declared->scales.count;
    if (scales != 1 && (scales != channels || declared->scale_axis != channel_axis))
      return status(errc::bad_format, "its weights need one scale, or one for each output channel").got(scales);

    const result<any_view> multipliers = graph.new_words(scales);
    const result<any_view> shifts = graph.new_words(scales);
    TENLAY_TRY(multipliers.status());
    TENLAY_TRY(shifts.status());
    for (std::int64_t c = 0; c < scales; ++c) {
      const result<fixed_point_factor> factor = factor_of(*declared, c, is_linear && scales == 1);
      TENLAY_TRY(factor.status().at_channel(c));
      static_cast<std::int32_t*>(multipliers->data())[c] = factor->multiplier;
      static_cast<std::int32_t*>(shifts->data())[c] = factor->shift;
    }
    const result<any_const_view> offsets = bias(channels);
    TENLAY_TRY(offsets.status());
    return tflite_weights{*values, *offsets, *multipliers, *shifts};
  }

  /// Makes its output with a layer.
  template <class Layer>
  status make(const Layer& settings, plan::list<net::tensor> inputs) {
    TENLAY_TRY(file.in.failure());
    return finish(graph.model.add(output.name, settings, inputs, output_scheme));
  }
  template <class Layer>
  status make(const Layer& settings) {
    return make(settings, {&x, 1});
  }

  status finish(const result<net::tensor>& made) {
    return graph.set(file.index_in(entry_.outputs, 0), output, made, form_);
  }

  tflite_graph& graph;
  tflite_file& file;
  tflite_tensor output;
  net::scheme output_scheme;
  net::tensor x;  // The first input.
  net::node_facts input;

 private:
  result<fixed_point_factor> factor_of(const tflite_tensor& filters, std::int64_t channel, bool in_float) noexcept {
    const float scale = file.scale_at(filters, channel);
    if (!is_finite_scale(bit_cast<std::int32_t>(float_bits(scale)))) return not_a_scale.about("its weights' scales");
    if (file.zero_point_at(filters, channel) != 0) return status(errc::unsupported, "its weights have a zero point");
    const double product = in_float ? static_cast<double>(settled(static_cast<float>(input.scheme.scale) * scale))
                                    : input.scheme.scale * static_cast<double>(scale);
    return nearest_factor(smaller(quotient(product, output_scheme.scale), 0x1p30 - 1), ties::upward);
  }

  /// A copy, since the file may lie at any address.
  result<any_const_view> bias(std::int64_t channels) {
    if (index_of_input(2) < 0) return no_bias;
    const result<tflite_tensor> declared = file.tensor_at(index_of_input(2));
    TENLAY_TRY(declared.status());
    TENLAY_TRY(check_dtype(declared->type, dtype::i32).about("bias"));
    TENLAY_TRY(file.values_of(*declared).status());
    TENLAY_TRY(check_size(0, saturating_count(declared->sizes), channels).about("bias"));
    const result<any_view> words = graph.new_words(channels);
    TENLAY_TRY(words.status());
    for (std::int64_t c = 0; c < channels; ++c)
      static_cast<std::int32_t*>(words->data())[c] = static_cast<std::int32_t>(file.integer_at(*declared, c));
    return any_const_view(*words);
  }

  tflite_operator entry_;
  tflite_form form_ = tflite_form::declared;
};

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
