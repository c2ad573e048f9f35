// The most that the lab takes, checked before anything large is made.
#pragma once

#include "bench/lab/model.hpp"

namespace lab {

/// Also throws if the network cannot be planned.
void check_limits(const model& subject);

void check_arena(const model& subject, std::int64_t bytes);

/// O,I,H,W, or O,I,K for a 1-D convolution, or out,in.
tenlay::dims weight_sizes(const tenlay::plan::node& node, const tenlay::dims& input);

}  // namespace lab
