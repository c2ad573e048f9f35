#pragma once

#include <tenlay/cpu.hpp>

#include <stdexcept>
#include <string>

namespace support {

/// Whether some CPU that runs this program could have the tier. This one need not.
constexpr bool is_of_this_architecture(tenlay::isa tier) {
  if (tier >= tenlay::isa::dsp) return TENLAY_WITH_DSP == 1;
  if (tier >= tenlay::isa::neon) return TENLAY_WITH_NEON == 1;
  return tier < tenlay::isa::avx2 || TENLAY_X86 == 1;
}

/// Those of this architecture. Each follows a space.
inline std::string tier_names() {
  std::string all;
  for (const tenlay::isa tier : tenlay::all_isas) {
    if (is_of_this_architecture(tier)) all += " " + std::string(tenlay::name_of(tier));
  }
  return all;
}

/// Throws unless it is one of `tier_names`.
inline tenlay::isa tier_named(const std::string& name) {
  for (const tenlay::isa tier : tenlay::all_isas) {
    if (tenlay::name_of(tier) != name) continue;
    if (is_of_this_architecture(tier)) return tier;
    throw std::runtime_error("the tier '" + name + "' is of another architecture; here there are:" + tier_names());
  }
  throw std::runtime_error("unknown tier '" + name + "'; there are:" + tier_names());
}

}  // namespace support
