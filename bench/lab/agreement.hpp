// Whether the strategies give the same outputs.
#pragma once

#include "bench/lab/placement.hpp"

namespace lab {

/// Throws unless a strategy's outputs are those of the first one. If there are none yet, they become those.
void check_agreement(std::vector<tenlay::any_tensor>& first, std::vector<tenlay::any_tensor> outputs,
                     const placement& placed);

}  // namespace lab
