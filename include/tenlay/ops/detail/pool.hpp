// The entry of pooling.
#pragma once

#include "tenlay/cpu/executor.hpp"
#include "tenlay/kernels/pool_s8.hpp"
#include "tenlay/layout/detail/pool_window.hpp"
#include "tenlay/ops/detail/checks.hpp"

namespace tenlay::detail {

TENLAY_ENTRY void run_pool(pool_kind kind, const pool2d_params& params, const any_const_view& input,
                           const any_view& output, const executor& threads) noexcept;

}  // namespace tenlay::detail

#ifndef TENLAY_SEPARATE_KERNELS
#include "tenlay/kernels/pool_s8_table.hpp"
#endif
