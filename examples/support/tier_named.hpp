#pragma once

#include <tenlay/cpu.hpp>

#include <stdexcept>
#include <string>

namespace support {

inline tenlay::isa tier_named(const std::string& name) {
  std::string all;
  for (const tenlay::isa tier : tenlay::all_isas) {
    if (tenlay::name_of(tier) == name) return tier;
    all += " " + std::string(tenlay::name_of(tier));
  }
  throw std::runtime_error("unknown tier '" + name + "'; there are:" + all);
}

}  // namespace support
