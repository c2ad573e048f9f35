#pragma once

#include <string_view>

#include "tenlay/core/memory.hpp"
#include "tenlay/cpu/executor.hpp"
#include "tenlay/engine/checks.hpp"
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

/// The whole life cycle of one that `create` gives a kernel. `Operator` has a static `check` of its parameters, and a
/// static `kernel_for` them.
template <class Operator, class Params, class Kernel>
class kernel_operator : public weightless_unary<Operator, Params> {
 public:
  TENLAY_KEYED constexpr kernel_operator() noexcept = default;

  /// Axes are checked by `run`.
  TENLAY_KEYED static TENLAY_TARGET_CONSTEXPR result<Operator> create(const Params& params = {},
                                                                      storage /*memory*/ = {}) noexcept {
    TENLAY_TRY(Operator::check(params));
    Operator made;
    made.params_ = params;
    made.kernel_ = &Operator::kernel_for(params);
    return made;
  }

  TENLAY_KEYED std::string_view kernel_name() const noexcept { return kernel_ != nullptr ? kernel_->name : ""; }

 protected:
  /// For an operator whose output has its input's sizes.
  TENLAY_KEYED result<dims> same_sizes(const dims& input_sizes) const noexcept {
    if (kernel_ == nullptr) return not_created;
    TENLAY_TRY(check_sizes(input_sizes).about("input"));
    return input_sizes;
  }

  Params params_{};
  const Kernel* kernel_ = nullptr;
};

}  // namespace tenlay::detail
