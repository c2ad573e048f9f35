// Ways round a permute that is too large for an Ethos-U55. The input is contiguous.
#pragma once

#include <cstdint>

#include "tenlay/delegate/detail/u55_split.hpp"
#include "tenlay/delegate/ethos_u55/movement.hpp"
#include "tenlay/delegate/permute_plans.hpp"

namespace tenlay::ethos_u55 {
inline namespace TENLAY_ISA_KEY {

/// Pieces that `check_permute` accepts: the fewest on any grid under `vela`, and ExecuTorch's own under
/// `executorch_1_5`. An accepted permute is one piece. A rejected one has no plan, and the answer says why.
constexpr split_plan plan_split(const dims& input, const dims& permutation, dtype type,
                                rules set = rules::vela) noexcept {
  const verdict whole = check_permute(input, permutation, type, set);
  if (!whole.needs_rewriting()) return {whole, input, input};
  return set == rules::vela ? detail::u55::fewest_pieces(input, permutation, type).plan()
                            : detail::u55::upstream_split(input);
}

/// A merging of axes under which the permute and the views around it are all accepted. An accepted permute is left as
/// it is. If no merging helps, the answer is the permute's own verdict.
constexpr merge_plan plan_merge(const dims& input, const dims& permutation, dtype type,
                                rules set = rules::vela) noexcept {
  const merge_plan unchanged{check_permute(input, permutation, type, set), input, permutation};
  if (unchanged.answer.accepted() || input.size() > detail::arm_rank_limit) return unchanged;
  if (!check_well_formed_permute({input, type}, permutation).accepted()) return unchanged;
  const dims output = detail::gathered(input, permutation);
  // Merging all that can be merged may make an axis too long, so the lesser mergings are tried too.
  for (int joins = (1 << input.size()) - 2; joins >= 0; joins -= 2) {
    const merge_plan plan = detail::merged_at(input, permutation, static_cast<std::uint32_t>(joins));
    if (check_permute(plan.sizes, plan.permutation, type, set).accepted() &&
        check_view(input, plan.sizes, type, set).accepted() &&
        check_view(detail::gathered(plan.sizes, plan.permutation), output, type, set).accepted()) {
      return plan;
    }
  }
  return unchanged;
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::ethos_u55
