// Layers that only move values.
#pragma once

#include "tenlay/core/any_spec.hpp"
#include "tenlay/net/layers/bases.hpp"
#include "tenlay/ops/concatenate.hpp"
#include "tenlay/ops/mirror_pad.hpp"
#include "tenlay/ops/pad.hpp"
#include "tenlay/ops/rearrange.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

/// Its permute, or if it repeats values the slice that does.
inline any_spec spec_of(const rearrangement& how, tensor_spec input) noexcept {
  input.sizes = how.parts;
  if (gathered(how.parts, how.axes) == how.repeated) return permute_spec{input, how.axes};
  input.sizes = gathered(how.parts, how.axes);
  dims steps;
  for (const std::int64_t size : input.sizes) steps.push_back(size == 1 ? 0 : 1);
  return slice_spec{input, how.repeated, steps};
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

namespace tenlay::net {

/// It copies stored values. `concatenated` also brings them to one scale.
struct concatenate {
  static constexpr std::string_view name = "concatenate";
  static constexpr int input_count = any_count;

  TENLAY_KEYED result<plan::node> node(input_list /*inputs*/) const noexcept { return plan::concatenate("", {}, axis); }

  TENLAY_KEYED concatenation_spec spec(const sides& tensors) const noexcept {
    return {tensors.output, *detail::resolve_axis(axis, tensors.output.sizes.size()), tensors.input_count};
  }

  TENLAY_KEYED status run(const call& with) const noexcept {
    any_const_view parts[plan::max_inputs];
    for (int i = 0; i < with.input_count(); ++i) parts[i] = with.input(i);
    return tenlay::concatenate(parts, static_cast<std::size_t>(with.input_count()), axis, with.output(),
                               with.threads());
  }

  int axis = 1;
};

/// A border of one value round a tensor of int8, f32 or bf16.
struct pad {
  static constexpr std::string_view name = "pad";
  static constexpr int input_count = 1;

  TENLAY_KEYED result<plan::node> node(input_list inputs) const noexcept {
    const result<dims> sizes = padded_sizes(inputs[0].sizes, before, after);
    const plan::node made = plan::custom("", {}, *sizes, inputs[0].type);
    if (!detail::check_float_type(made.type).ok()) TENLAY_TRY(detail::check_dtype(made.type, dtype::i8).about("input"));
    TENLAY_TRY(sizes.status());
    return sizes->size() == 4 ? made.with_rows(rows()) : made;
  }

  TENLAY_KEYED pad_spec spec(const sides& tensors) const noexcept { return {tensors.inputs[0], before, after}; }

  TENLAY_KEYED status run(const call& with) const noexcept {
    const any_view output = with.output();
    pad own = *this;
    if (with.is_band()) {
      const row_span outputs{with.place().first_row, output.size(detail::row_axis)};
      own.before[detail::row_axis] = rows().padding_above(outputs);
      own.after[detail::row_axis] = rows().padding_below(outputs, with.place().input_height);
    }
    const bf16 narrowed(real);
    const void* const border = output.dtype() == dtype::i8    ? static_cast<const void*>(&value)
                               : output.dtype() == dtype::f32 ? static_cast<const void*>(&real)
                                                              : &narrowed;
    return tenlay::pad(with.input(), own.before, own.after, output, {detail::unchecked, border, output.dtype(), {}, {}},
                       with.threads());
  }

  TENLAY_KEYED row_window rows() const noexcept { return {1, 1, static_cast<index_t>(before[detail::row_axis])}; }

  dims before{}, after{};
  std::int8_t value = 0;
  float real = 0;  ///< The value for floats.
};

/// `tenlay::mirror_pad`.
struct mirror_pad {
  static constexpr std::string_view name = "mirror_pad";
  static constexpr int input_count = 1;

  TENLAY_KEYED result<plan::node> node(input_list inputs) const noexcept {
    const result<dims> sizes = detail::mirror_output_sizes(inputs[0].sizes, before, after, mode);
    TENLAY_TRY(sizes.status());
    return plan::custom("", {}, *sizes, inputs[0].type);
  }

  TENLAY_KEYED pad_spec spec(const sides& tensors) const noexcept { return {tensors.inputs[0], before, after, mode}; }

  TENLAY_KEYED status run(const call& with) const noexcept {
    return tenlay::mirror_pad(with.input(), before, after, mode, with.output(), with.threads());
  }

  dims before{}, after{};
  mirror mode = mirror::reflect;
};

/// `tenlay::rearrange`.
struct rearrange {
  static constexpr std::string_view name = "rearrange";
  static constexpr int input_count = 1;

  TENLAY_KEYED result<plan::node> node(input_list inputs) const noexcept {
    TENLAY_TRY(rearranged_sizes(inputs[0].sizes, how).status());
    return plan::custom("", {}, how.sizes, inputs[0].type, layout_need::converts);
  }

  TENLAY_KEYED any_spec spec(const sides& tensors) const noexcept { return detail::spec_of(how, tensors.inputs[0]); }

  TENLAY_KEYED status run(const call& with) const noexcept {
    return tenlay::rearrange(with.input(), how, with.output(), with.threads());
  }

  rearrangement how;
};

/// Output axis i is input axis `axes[i]`. Where the layouts allow, it is a view and never runs.
struct permute {
  static constexpr std::string_view name = "permute";
  static constexpr int input_count = 1;

  TENLAY_KEYED result<plan::node> node(input_list /*inputs*/) const noexcept { return plan::permute("", "", axes); }

  TENLAY_KEYED permute_spec spec(const sides& tensors) const noexcept { return {tensors.inputs[0], axes}; }

  TENLAY_KEYED status run(const call& with) const noexcept {
    return copy(*tenlay::permute(with.input(), axes), with.output(), with.threads());
  }

  dims axes;
};

}  // namespace tenlay::net
