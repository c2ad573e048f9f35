#pragma once

#include <string_view>

#include "tenlay/engine/elementwise/entry.hpp"
#include "tenlay/ops/weightless.hpp"

namespace tenlay {

/// An operator on two int8 tensors of any rank and layout, which broadcast as in NumPy. Use it by a name such as
/// `add_s8`. It needs no storage or scratch; the members that take them exist so that code can treat all operators
/// alike.
template <class Spec>
class basic_binary_s8 : public detail::weightless<basic_binary_s8<Spec>, binary_params> {
 public:
  /// Refuses a scale that is not a positive, normal float, and a zero point or a clamp outside int8.
  TENLAY_KEYED static constexpr result<basic_binary_s8> create(const binary_params& params,
                                                               storage /*memory*/ = {}) noexcept {
    const result<detail::map_factors> factors = detail::checked_map_factors(params);
    TENLAY_TRY(factors.status());
    basic_binary_s8 made;
    made.created_ = true;
    made.factors_ = *factors;
    Spec::derive(params, made.factors_);
    if (!__builtin_is_constant_evaluated()) made.kernel_ = &detail::choose_map<Spec::kind>();
    return made;
  }

  TENLAY_KEYED constexpr result<dims> output_sizes(const dims& a_sizes, const dims& b_sizes) const noexcept {
    if (!created_) return detail::not_created;
    return detail::broadcast_sizes(a_sizes, b_sizes);
  }

  TENLAY_KEYED static std::size_t scratch_bytes(const any_const_view& /*a*/, const any_const_view& /*b*/,
                                                const any_view& /*output*/, const executor& /*threads*/ = {}) noexcept {
    return 0;
  }

  /// The output may be the same view as an input. Never allocates. A call that fails writes nothing.
  TENLAY_KEYED status run(const any_const_view& a, const any_const_view& b, const any_view& output,
                          const executor& threads = {}) const noexcept {
    TENLAY_TRY(detail::check_int8_tensor(a).about("a"));
    TENLAY_TRY(detail::check_int8_tensor(b).about("b"));
    TENLAY_TRY(detail::check_output(output, output_sizes(a.sizes(), b.sizes())));
    if (detail::has_no_elements(output.sizes())) return {};
    for (const any_const_view* const input : {&a, &b}) TENLAY_TRY(detail::check_operand(*input, output));
    run(detail::unchecked, a, b, output, threads);
    return {};
  }

  /// For a runner, whose network and plan made the checks.
  TENLAY_KEYED void run(detail::unchecked_t /*tag*/, const any_const_view& a, const any_const_view& b,
                        const any_const_view& output, const executor& threads) const noexcept {
    detail::run_map({stage(), {}, {&a, &b, &a, &output}}, threads);
  }

  TENLAY_KEYED status run(const any_const_view& a, const any_const_view& b, const any_view& output, scratch /*memory*/,
                          const executor& threads = {}) const noexcept {
    return run(a, b, output, threads);
  }

  TENLAY_KEYED std::string_view kernel_name() const noexcept { return created_ ? stage().kernel->name : ""; }

  /// An operator that refuses to run.
  TENLAY_KEYED constexpr basic_binary_s8() noexcept = default;

 private:
  friend class mul_add_s8;

  /// One that was created while compiling could not ask the CPU.
  TENLAY_KEYED detail::map_stage stage() const noexcept {
    return {kernel_ != nullptr ? kernel_ : &detail::choose_map<Spec::kind>(), &factors_};
  }

  detail::map_factors factors_{};
  const detail::map_kernel* kernel_ = nullptr;
  bool created_ = false;
};

}  // namespace tenlay

#ifndef TENLAY_SEPARATE_KERNELS
#include "tenlay/engine/elementwise/run.hpp"
#endif
