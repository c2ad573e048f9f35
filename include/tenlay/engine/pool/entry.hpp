// The entry of pooling.
#pragma once

#include "tenlay/core/spec/pool.hpp"
#include "tenlay/cpu/executor.hpp"
#include "tenlay/engine/checks.hpp"
#include "tenlay/kernels/pool/contract.hpp"

namespace tenlay::detail {

TENLAY_ENTRY void run_pool(const pool_kernel& kernel, const pool2d_params& params, const any_const_view& input,
                           const any_view& output, const executor& threads) noexcept;

}  // namespace tenlay::detail

#ifndef TENLAY_SEPARATE_KERNELS
#include "tenlay/kernels/pool/table.hpp"
#endif
