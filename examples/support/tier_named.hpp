#pragma once

#include <tenlay/cpu.hpp>

#include <stdexcept>
#include <string>

namespace support {

/// Each follows a space.
inline std::string tier_names() {
  std::string all;
  for (const tenlay::isa tier : tenlay::all_isas) all += " " + std::string(tenlay::name_of(tier));
  return all;
}

inline tenlay::isa tier_named(const std::string& name) {
  for (const tenlay::isa tier : tenlay::all_isas) {
    if (tenlay::name_of(tier) == name) return tier;
  }
  throw std::runtime_error("unknown tier '" + name + "'; there are:" + tier_names());
}

}  // namespace support
