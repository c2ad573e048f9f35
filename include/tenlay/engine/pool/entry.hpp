// The entry of pooling.
#pragma once

#include "tenlay/core/spec/pool.hpp"
#include "tenlay/cpu/executor.hpp"
#include "tenlay/engine/checks.hpp"
#include "tenlay/kernels/pool/contract.hpp"

#ifndef TENLAY_SEPARATE_KERNELS
#include "tenlay/kernels/pool/table.hpp"
#endif

namespace tenlay::detail {

TENLAY_ENTRY void run_pool(const pool_kernel& kernel, const pool2d_params& params, const any_const_view& input,
                           const any_view& output, const executor& threads) noexcept;

inline namespace TENLAY_ISA_KEY {

/// Header-only, the kernels of the other kind are neither compiled nor linked.
template <pool_kind Kind>
const pool_kernel& choose_pool() noexcept {
#ifdef TENLAY_SEPARATE_KERNELS
  return choose(pool_kernels(), Kind);
#else
  return choose(list_of<pool_table, Kind>, Kind);
#endif
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
