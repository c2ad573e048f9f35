// Builds a model's firmware under each strategy, and runs it under QEMU.
#pragma once

#include "bench/lab/embed/cores.hpp"
#include "bench/lab/placement.hpp"

namespace lab {

struct board_step {
  std::int64_t weight_bytes = 0;  ///< Known without a run.
  std::int64_t instructions = 0, stack_bytes = 0;
};

struct board_run {
  std::vector<board_step> steps;
  std::int64_t instructions = 0, stack_bytes = 0, code_bytes = 0;
  std::int64_t flash_bytes = 0;  ///< Without a run, only the weights.
};

struct emulation {
  std::vector<board_run> runs;  ///< One for each placement.
  std::vector<tenlay::any_tensor> outputs;
  bool was_run = false;
  std::string missing_packages;  ///< Debian's, if that is why not.
};

/// Reports progress on standard error.
emulation emulate(const std::vector<placement>& placements, const core& target);

}  // namespace lab
