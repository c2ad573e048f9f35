#pragma once

#include <tenlay/cpu.hpp>

#include <stdexcept>
#include <string>

#include "support/text.hpp"

namespace support {

/// Those of this architecture. Each follows a space.
inline std::string tier_names() {
  std::string all;
  for (const tenlay::isa tier : tenlay::all_isas) {
    if (tenlay::detail::is_of_this_architecture(tier)) all += " " + std::string(tenlay::name_of(tier));
  }
  return all;
}

/// Caps the instruction set. Throws unless the name is one of `tier_names`, in either case.
inline void limit_isa_to(const std::string& given) {
  const std::string name = lower_case(given);
  for (const tenlay::isa tier : tenlay::all_isas) {
    if (tenlay::name_of(tier) != name) continue;
    if (tenlay::detail::is_of_this_architecture(tier)) return must(tenlay::set_isa_limit(tier));
    throw std::runtime_error("the tier '" + name + "' is of another architecture; here there are:" + tier_names());
  }
  throw std::runtime_error("unknown tier '" + name + "'; there are:" + tier_names());
}

}  // namespace support
