#pragma once

#include <string_view>

#include "tenlay/engine/elementwise/entry.hpp"
#include "tenlay/layout/any_algebra.hpp"
#include "tenlay/ops/weightless.hpp"

namespace tenlay {

/// An operator on two int8 tensors of any rank and layout, which broadcast as in NumPy. Use it by a name such as
/// `add_s8`. It needs no storage or scratch; the members that take them exist so that code can treat all operators
/// alike.
template <class Spec>
class basic_binary_s8 : public detail::weightless<basic_binary_s8<Spec>, typename Spec::params_type> {
 public:
  /// Refuses a scale that is not a positive, normal float, and a zero point or a clamp outside int8.
  TENLAY_KEYED static constexpr result<basic_binary_s8> create(const typename Spec::params_type& params,
                                                               storage /*memory*/ = {}) noexcept {
    const result<detail::map_factors> factors = detail::checked_map_factors(params);
    TENLAY_TRY(factors.status());
    basic_binary_s8 made;
    made.created_ = true;
    made.factors_ = *factors;
    Spec::derive(params, made.factors_);
    if (!__builtin_is_constant_evaluated()) made.kernel_ = &detail::choose_map<Spec>();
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
    TENLAY_TRY(detail::check_tensor(a, dtype::i8, a.rank()).about("a"));
    TENLAY_TRY(detail::check_tensor(b, dtype::i8, b.rank()).about("b"));
    TENLAY_TRY(detail::check_tensor(output, dtype::i8, output.rank()).about("output"));
    const result<dims> sizes = output_sizes(a.sizes(), b.sizes());
    TENLAY_TRY(sizes.status());
    TENLAY_TRY(detail::check_shape(output.sizes(), *sizes).about("output"));
    if (detail::has_no_elements(*sizes)) return {};
    const any_const_view first = *broadcast(a, *sizes);
    const any_const_view second = *broadcast(b, *sizes);
    TENLAY_TRY(detail::check_part(first, output, output).about("output"));
    TENLAY_TRY(detail::check_part(second, output, output).about("output"));
    detail::run_map(kernel(), factors_, first, second, output, threads);
    return {};
  }

  TENLAY_KEYED status run(const any_const_view& a, const any_const_view& b, const any_view& output, scratch /*memory*/,
                          const executor& threads = {}) const noexcept {
    return run(a, b, output, threads);
  }

  TENLAY_KEYED std::string_view kernel_name() const noexcept { return created_ ? kernel().name : ""; }

  /// An operator that refuses to run.
  TENLAY_KEYED constexpr basic_binary_s8() noexcept = default;

 private:
  /// One that was created while compiling could not ask the CPU.
  TENLAY_KEYED const detail::map_kernel& kernel() const noexcept {
    return kernel_ != nullptr ? *kernel_ : detail::choose_map<Spec>();
  }

  detail::map_factors factors_{};
  const detail::map_kernel* kernel_ = nullptr;
  bool created_ = false;
};

}  // namespace tenlay

#ifndef TENLAY_SEPARATE_KERNELS
#include "tenlay/engine/elementwise/run.hpp"
#endif
