// The most that the lab takes, checked before anything large is made.
#pragma once

#include "bench/lab/model.hpp"

namespace lab {

/// Also throws if the network cannot be planned.
void check_limits(const model& subject);

void check_arena(const model& subject, std::int64_t bytes);

}  // namespace lab
