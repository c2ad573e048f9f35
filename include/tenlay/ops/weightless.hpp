#pragma once

#include "tenlay/core/memory.hpp"
#include "tenlay/cpu/executor.hpp"
#include "tenlay/layout/any_view.hpp"

namespace tenlay::detail {

/// The rest of the life cycle, for an operator that has no weights and needs no memory.
template <class Operator, class Params>
struct weightless {
  using params_type = Params;

  /// 0, or what `create` would refuse.
  TENLAY_KEYED static constexpr result<std::size_t> storage_bytes(const Params& params) noexcept {
    TENLAY_TRY(Operator::create(params).status());
    return std::size_t{0};
  }

  /// The same as `create`.
  TENLAY_KEYED static constexpr result<Operator> create_in_place(const Params& params) noexcept {
    return Operator::create(params);
  }

  /// 0, or what `create` would refuse.
  TENLAY_KEYED static constexpr result<std::size_t> scratch_bound(const Params& params, const dims& /*input_sizes*/,
                                                                  int /*concurrency*/ = 1) noexcept {
    return storage_bytes(params);
  }
  TENLAY_KEYED static constexpr result<std::size_t> scratch_bound_in_place(const Params& params,
                                                                           const dims& input_sizes,
                                                                           int concurrency = 1) noexcept {
    return scratch_bound(params, input_sizes, concurrency);
  }
};

/// The same for one with a single input, and its members that take scratch.
template <class Operator, class Params>
struct weightless_unary : weightless<Operator, Params> {
  TENLAY_KEYED static std::size_t scratch_bytes(const any_const_view& /*input*/, const any_view& /*output*/,
                                                const executor& /*threads*/ = {}) noexcept {
    return 0;
  }

  TENLAY_KEYED status run(const any_const_view& input, const any_view& output, scratch /*memory*/,
                          const executor& threads = {}) const noexcept {
    return static_cast<const Operator&>(*this).run(input, output, threads);
  }
};

}  // namespace tenlay::detail
