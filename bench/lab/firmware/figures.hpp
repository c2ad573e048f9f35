// What the lab's firmware writes to the file `figures`: the first struct, and then the second for each step.
#pragma once

#include <cstdint>

namespace lab {

struct firmware_figures {
  std::uint32_t known_instructions, known_ticks;
  std::int32_t code_bytes, constant_bytes;
};

struct step_figures {
  std::uint64_t ticks;
  std::int64_t stack_bytes;
};

}  // namespace lab
