#pragma once

#include <string_view>

#include "tenlay/layout/any_algebra.hpp"
#include "tenlay/ops/detail/add.hpp"

namespace tenlay {

/// The sum of two int8 tensors of any rank and layout, which broadcast as in NumPy. It needs no storage or scratch; the
/// members that take them exist so that code can treat all operators alike.
class add_s8 {
 public:
  /// Refuses a scale that is not a positive, normal float, and a zero point or a clamp outside int8.
  TENLAY_KEYED static constexpr result<add_s8> create(const add_params& params, storage /*memory*/ = {}) noexcept {
    TENLAY_TRY(detail::check_scale(params.a_scale).about("a_scale"));
    TENLAY_TRY(detail::check_scale(params.b_scale).about("b_scale"));
    TENLAY_TRY(detail::check_scale(params.output_scale).about("output_scale"));
    TENLAY_TRY(detail::check_int8(params.a_zero_point).about("a_zero_point"));
    TENLAY_TRY(detail::check_int8(params.b_zero_point).about("b_zero_point"));
    TENLAY_TRY(detail::check_int8(params.output_zero_point).about("output_zero_point"));
    TENLAY_TRY(detail::check_clamp(params.clamp));
    add_s8 add;
    add.created_ = true;
    add.factors_ = detail::derive_add(params);
    return add;
  }

  TENLAY_KEYED static constexpr result<std::size_t> storage_bytes(const add_params& params) noexcept {
    TENLAY_TRY(create(params).status());
    return std::size_t{0};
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
    detail::run_add(factors_, first, second, output, threads);
    return {};
  }

  TENLAY_KEYED status run(const any_const_view& a, const any_const_view& b, const any_view& output, scratch /*memory*/,
                          const executor& threads = {}) const noexcept {
    return run(a, b, output, threads);
  }

  TENLAY_KEYED std::string_view kernel_name() const noexcept {
    return created_ ? detail::choose(detail::add_kernels(), detail::add_kind::s8).name : "";
  }

  /// An operator that refuses to run.
  TENLAY_KEYED constexpr add_s8() noexcept = default;

 private:
  detail::add_factors factors_{};
  bool created_ = false;
};

}  // namespace tenlay

#ifndef TENLAY_SEPARATE_KERNELS
#include "tenlay/ops/impl/add.hpp"
#endif
