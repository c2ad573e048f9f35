// The entry of elementwise operators on floats.
#pragma once

#include "tenlay/engine/elementwise/mapper.hpp"
#include "tenlay/kernels/float_map/contract.hpp"

namespace tenlay::detail {

/// @param function One of the kernel's. @param b `a` itself, for a function of one input.
/// @pre the views are sound and not empty, and the inputs broadcast to the output.
TENLAY_ENTRY void run_float_map(const float_map_kernel& kernel, float_map_fn* function,
                                const float_map_settings& settings, const any_const_view& a, const any_const_view& b,
                                const any_const_view& output, const executor& threads) noexcept;

}  // namespace tenlay::detail

#ifndef TENLAY_SEPARATE_KERNELS
#include "tenlay/kernels/float_map/table.hpp"
#endif
