// The entry of elementwise operators.
#pragma once

#include "tenlay/cpu/executor.hpp"
#include "tenlay/engine/elementwise/mapper.hpp"
#include "tenlay/kernels/elementwise/contract.hpp"

#ifndef TENLAY_SEPARATE_KERNELS
#include "tenlay/kernels/elementwise/table.hpp"
#endif

namespace tenlay::detail {

struct map_stage {
  const map_kernel* kernel;
  const map_factors* factors;
};

/// output = first(a, b), or with a second kernel second(first(a, b), c). An input that is not needed is `a` again.
struct map_call {
  map_stage first, second;
  const any_const_view* views[4];  // a, b, c and the output.
};

/// @pre the views are sound and not empty, and the inputs broadcast to the output.
TENLAY_ENTRY void run_map(const map_call& call, const executor& threads) noexcept;

inline namespace TENLAY_ISA_KEY {

/// Header-only, the kernels of other operators are neither compiled nor linked.
template <const char* Kind>
TENLAY_TARGET_CONSTEXPR const map_kernel& choose_map() noexcept {
#ifdef TENLAY_SEPARATE_KERNELS
  return choose(map_kernels(), std::string_view(Kind));
#else
  return choose(list_of<map_table::rows, Kind>, std::string_view(Kind));
#endif
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
