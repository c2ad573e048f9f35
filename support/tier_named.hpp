#pragma once

#include <tenlay/cpu.hpp>

#include <stdexcept>
#include <string>

namespace support {

/// Those of this architecture. Each follows a space.
inline std::string tier_names() {
  std::string all;
  for (const tenlay::isa tier : tenlay::all_isas) {
    if (tenlay::detail::is_of_this_architecture(tier)) all += " " + std::string(tenlay::name_of(tier));
  }
  return all;
}

/// Throws unless it is one of `tier_names`.
inline tenlay::isa tier_named(const std::string& name) {
  for (const tenlay::isa tier : tenlay::all_isas) {
    if (tenlay::name_of(tier) != name) continue;
    if (tenlay::detail::is_of_this_architecture(tier)) return tier;
    throw std::runtime_error("the tier '" + name + "' is of another architecture; here there are:" + tier_names());
  }
  throw std::runtime_error("unknown tier '" + name + "'; there are:" + tier_names());
}

}  // namespace support
