// The cores that firmware can be made for, and QEMU's board for each.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace lab {

struct core {
  const char* name;
  bool widens;  ///< Whether its kernels widen windows, and so take more scratch.
  const char* float_abi;
  const char* board;
  std::uint32_t external_start, external_bytes;  ///< Of the board's largest memory.
};

/// A later core runs the code of an M0 or an M33, in as many instructions.
inline constexpr core cores[] = {{"m0", false, "soft", "mps2-an386", 0x21000000, 16 << 20},
                                 {"m4", true, "hard", "mps2-an386", 0x21000000, 16 << 20},
                                 {"m7", true, "hard", "mps2-an500", 0x60000000, 16 << 20},
                                 {"m33", true, "hard", "mps3-an547", 0x60000000, 1 << 30},
                                 {"m55", false, "hard", "mps3-an547", 0x60000000, 1 << 30}};

inline const core& core_named(const std::string& name) {
  for (const core& next : cores) {
    if (name == next.name || name == "cortex-" + std::string(next.name)) return next;
  }
  throw std::runtime_error("'" + name + "' is not one of: m0 m4 m7 m33 m55");
}

}  // namespace lab
