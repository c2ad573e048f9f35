// The entry of elementwise operators.
#pragma once

#include "tenlay/cpu/executor.hpp"
#include "tenlay/engine/checks.hpp"
#include "tenlay/kernels/elementwise/contract.hpp"

#ifndef TENLAY_SEPARATE_KERNELS
#include "tenlay/kernels/elementwise/table.hpp"
#endif

namespace tenlay::detail {

/// @pre the three views are sound, have the same sizes and are not empty.
TENLAY_ENTRY void run_map(const map_kernel& kernel, const map_factors& factors, const any_const_view& a,
                          const any_const_view& b, const any_view& output, const executor& threads) noexcept;

inline namespace TENLAY_ISA_KEY {

/// Header-only, the kernels of other operators are neither compiled nor linked.
template <class Spec>
const map_kernel& choose_map() noexcept {
#ifdef TENLAY_SEPARATE_KERNELS
  return choose(map_kernels(), std::string_view(Spec::kind));
#else
  return choose(list_of<map_table::rows, Spec::kind>, std::string_view(Spec::kind));
#endif
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
