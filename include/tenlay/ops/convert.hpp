#pragma once

#include "tenlay/engine/convert/entry.hpp"
#include "tenlay/ops/copy.hpp"

namespace tenlay {
inline namespace TENLAY_ISA_KEY {

/// A `copy` that also casts each element to the destination's dtype, in the same pass. Never allocates.
///
/// Results are those of a C++ cast: floats round to nearest even, and integers wrap. Where C++ gives none, a float
/// that an integer cannot hold saturates, and a NaN becomes 0.
/// @return What `copy` would, or `errc::unsupported` for a change to or from a complex dtype.
inline status convert(const any_const_view& source, const any_view& destination,
                      const executor& threads = {}) noexcept {
  if (source.dtype() == destination.dtype()) return copy(source, destination, threads);
  TENLAY_TRY(detail::check_convertible(source, destination));
  for (const dtype type : {source.dtype(), destination.dtype()}) {
    if (type == dtype::c64 || type == dtype::c128)
      return {errc::unsupported, "a complex dtype converts only to itself"};
  }
  if (detail::converts_through_float(source.dtype()) && detail::is_narrow_float(destination.dtype())) {
    detail::run_convert(source, destination,
                        {-1, detail::constant(0), detail::constant(1), detail::constant(0), false, 0, 0}, threads);
  } else {
    detail::run_cast(source, destination, threads);
  }
  return {};
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay

#ifndef TENLAY_SEPARATE_KERNELS
#include "tenlay/engine/convert/run.hpp"
#endif
