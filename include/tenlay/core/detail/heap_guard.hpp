// Standard containers throw when memory runs out, and tenlay returns a status.
#pragma once

#include <new>

#include "tenlay/core/status.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

/// Under -fno-exceptions, the standard library ends the program instead.
template <class Body>
auto guarding_heap(Body body) noexcept -> decltype(body()) {
#ifdef __cpp_exceptions
  try {
    return body();
  } catch (const std::bad_alloc&) {
    return status(errc::out_of_memory, "no memory for the lists that describe a model");
  }
#else
  return body();
#endif
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
