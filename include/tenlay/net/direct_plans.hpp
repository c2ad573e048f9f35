#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "tenlay/net/direct_plan.hpp"

namespace tenlay::net {

/// The plans of one network, each made when a call first needs it. Threads may share the plans, but not this.
class direct_plans {
 public:
  /// Past so many, the one that has been idle the longest goes.
  static constexpr std::size_t most_kept = 16;

  /// With `varying` sizes, the network must not have been `simplified`, but may have been `simplified_for_any_sizes`.
  TENLAY_KEYED explicit direct_plans(std::vector<varying_size> varying = {}) noexcept : varying_(std::move(varying)) {
    std::sort(varying_.begin(), varying_.end(),
              [](const varying_size& a, const varying_size& b) { return a.origin < b.origin; });
  }

  /// Every call must pass the same network and its runner. It packs no weights, and reads none.
  template <class Runner>
  TENLAY_KEYED result<std::shared_ptr<const direct_plan>> plan_for(const network& model, const Runner& operators,
                                                                   const call_form& form,
                                                                   const executor& threads = {}) noexcept {
    return detail::guarding_heap([&]() -> result<shared_plan> {
      auto found =
          std::find_if(kept_.begin(), kept_.end(), [&](const shared_plan& next) { return next->suits(form, threads); });
      if (found == kept_.end()) {
        result<direct_plan> made = direct_plan::create(model, operators, varying_, form, threads);
        TENLAY_TRY(made.status());
        if (kept_.size() == most_kept) kept_.pop_back();
        kept_.push_back(std::make_shared<const direct_plan>(*std::move(made)));
        found = kept_.end() - 1;
      }
      std::rotate(kept_.begin(), found, found + 1);
      return kept_.front();
    });
  }

 private:
  using shared_plan = std::shared_ptr<const direct_plan>;

  std::vector<varying_size> varying_;
  std::vector<shared_plan> kept_;  // The latest is first.
};

}  // namespace tenlay::net
