#pragma once

#include "tenlay/core/float_params.hpp"
#include "tenlay/engine/float_map/entry.hpp"
#include "tenlay/ops/float_operator.hpp"

namespace tenlay {

namespace detail {

/// The life cycle of an operator on two tensors. `Operator` says which `function` of its kernel it runs.
template <class Operator, class Params>
class float_pair_operator : public float_operator<Operator, Params, float_map_kernel, float_map_kernels> {
 public:
  TENLAY_KEYED constexpr float_pair_operator() noexcept = default;

  TENLAY_KEYED result<dims> output_sizes(const dims& a_sizes, const dims& b_sizes) const noexcept {
    if (this->kernel_ == nullptr) return not_created;
    return broadcast_sizes(a_sizes, b_sizes);
  }

  TENLAY_KEYED static std::size_t scratch_bytes(const any_const_view& /*a*/, const any_const_view& /*b*/,
                                                const any_view& /*output*/, const executor& /*threads*/ = {}) noexcept {
    return 0;
  }

  /// The output may be the same view as an input. Never allocates. A call that fails writes nothing.
  TENLAY_KEYED status run(const any_const_view& a, const any_const_view& b, const any_view& output,
                          const executor& threads = {}) const noexcept {
    TENLAY_TRY(check_floats(a).about("a"));
    TENLAY_TRY(check_floats(b).about("b"));
    TENLAY_TRY(check_float_output(output, output_sizes(a.sizes(), b.sizes())));
    if (has_no_elements(output.sizes())) return {};
    for (const any_const_view* const input : {&a, &b}) TENLAY_TRY(check_operand(*input, output));
    const auto [function, clamp] = Operator::function(*this->kernel_, this->params_);
    run_float_map(*this->kernel_, function, {1, clamp}, a, b, output, threads);
    return {};
  }

  TENLAY_KEYED status run(const any_const_view& a, const any_const_view& b, const any_view& output, scratch /*memory*/,
                          const executor& threads = {}) const noexcept {
    return run(a, b, output, threads);
  }
};

struct clamped_function {
  float_map_fn* function;
  float_range clamp;
};

}  // namespace detail

/// An operator on two tensors, which broadcast as in NumPy. Use it by a name such as `add_f32`. Tensors are f32 or
/// bf16, each in any layout. It needs no storage or scratch.
///
/// A result is IEEE 754's, and then clamped. A NaN on either side of a minimum or a maximum gives one.
template <binary_kind Kind>
class basic_binary_f32 : public detail::float_pair_operator<basic_binary_f32<Kind>, binary_f32_params> {
 public:
  /// An operator that refuses to run.
  TENLAY_KEYED constexpr basic_binary_f32() noexcept = default;

  TENLAY_KEYED static constexpr status check(const binary_f32_params& params) noexcept {
    return detail::check_clamp(params.clamp);
  }

 private:
  friend class detail::float_pair_operator<basic_binary_f32, binary_f32_params>;
  TENLAY_KEYED static detail::clamped_function function(const detail::float_map_kernel& kernel,
                                                        const binary_f32_params& params) noexcept {
    return {kernel.binary[static_cast<int>(Kind)], params.clamp};
  }
};

using add_f32 = basic_binary_f32<binary_kind::add>;
using sub_f32 = basic_binary_f32<binary_kind::sub>;
using mul_f32 = basic_binary_f32<binary_kind::mul>;
using div_f32 = basic_binary_f32<binary_kind::div>;
using minimum_f32 = basic_binary_f32<binary_kind::minimum>;
using maximum_f32 = basic_binary_f32<binary_kind::maximum>;
using squared_difference_f32 = basic_binary_f32<binary_kind::squared_difference>;
/// a where it is not negative, and else a * b.
using prelu_f32 = basic_binary_f32<binary_kind::prelu>;

/// function(gate) * up in one pass, as in SwiGLU and GEGLU. It runs as `mul_f32` does, on the gate and then on up.
class gated_f32 : public detail::float_pair_operator<gated_f32, gated_f32_params> {
 public:
  /// An operator that refuses to run.
  TENLAY_KEYED constexpr gated_f32() noexcept = default;

  TENLAY_KEYED static constexpr status check(const gated_f32_params& params) noexcept {
    if (params.function >= activation::silu && params.function <= activation::gelu_tanh) return {};
    return status(errc::invalid_argument, "must be silu, gelu or gelu_tanh").about("function");
  }

 private:
  friend class detail::float_pair_operator<gated_f32, gated_f32_params>;
  TENLAY_KEYED static detail::clamped_function function(const detail::float_map_kernel& kernel,
                                                        const gated_f32_params& params) noexcept {
    return {kernel.gated[static_cast<int>(params.function) - static_cast<int>(activation::silu)], no_clamp};
  }
};

/// An `activation`, a clamp or both. Tensors are f32 or bf16, each in any layout. It needs no storage or scratch.
class activation_f32 : public detail::float_operator<activation_f32, activation_f32_params, detail::float_map_kernel,
                                                     detail::float_map_kernels> {
 public:
  /// An operator that refuses to run.
  TENLAY_KEYED constexpr activation_f32() noexcept = default;

  TENLAY_KEYED static constexpr status check(const activation_f32_params& params) noexcept {
    const unary_function function = params.function;
    if (function.kind != unary_kind::clamp &&
        (function.kind != unary_kind::activation || function.which > activation::square))
      return status(errc::invalid_argument, "must be an activation or a clamp").about("function");
    if (!detail::is_finite(params.alpha)) return status(errc::invalid_argument, "must be finite").about("alpha");
    return detail::check_clamp(params.clamp);
  }

  TENLAY_KEYED result<dims> output_sizes(const dims& input_sizes) const noexcept { return same_sizes(input_sizes); }

  /// The output may be the same view as the input. Never allocates. A call that fails writes nothing.
  TENLAY_KEYED status run(const any_const_view& input, const any_view& output,
                          const executor& threads = {}) const noexcept {
    TENLAY_TRY(check_run(input, output, true));
    if (detail::has_no_elements(output.sizes())) return {};
    const unary_function function = params_.function;
    run_float_map(
        *kernel_,
        function.kind == unary_kind::clamp ? kernel_->clamp : kernel_->unary[static_cast<int>(function.which)],
        {params_.alpha, params_.clamp}, input, input, output, threads);
    return {};
  }

  using weightless_unary::run;
};

}  // namespace tenlay

#ifndef TENLAY_SEPARATE_KERNELS
#include "tenlay/engine/float_map/run.hpp"
#endif
