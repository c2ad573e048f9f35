#pragma once

#include <utility>

#include "tenlay/kernels/elementwise/avx2.hpp"
#include "tenlay/kernels/elementwise/avx512.hpp"
#include "tenlay/kernels/elementwise/dsp.hpp"
#include "tenlay/kernels/elementwise/mve.hpp"
#include "tenlay/kernels/elementwise/neon.hpp"
#include "tenlay/kernels/elementwise/portable.hpp"
#include "tenlay/kernels/elementwise/scalar.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

template <class Operators>
struct map_tiers;
template <std::size_t... Operators>
struct map_tiers<std::index_sequence<Operators...>> {
  static constexpr map_kernel rows[] = {
#if TENLAY_WITH_AVX512
    avx512::map_operators[Operators]...,
#endif
#if TENLAY_WITH_AVX2
    avx2::map_operators[Operators]...,
#endif
#if TENLAY_WITH_NEON
    neon::map_operators[Operators]...,
#endif
#if TENLAY_WITH_MVE
    mve::map_operators[Operators]...,
#endif
#if TENLAY_WITH_DSP
    dsp::map_operators[Operators]...,
#endif
#if TENLAY_WITH_PORTABLE
    portable::map_operators[Operators]...,
#endif
    scalar::map_operators[Operators]...,
  };
};

using map_table = map_tiers<std::make_index_sequence<sizeof(scalar::map_operators) / sizeof(map_kernel)>>;

}  // namespace TENLAY_ISA_KEY

TENLAY_ENTRY TENLAY_TARGET_CONSTEXPR kernel_list<map_kernel> map_kernels() noexcept { return list_of<map_table::rows>; }

}  // namespace tenlay::detail
