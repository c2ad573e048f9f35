// The most that the lab takes, checked before anything large is made.
#pragma once

#include <functional>

#include "bench/lab/model.hpp"

namespace lab {

/// Also throws if the nodes cannot be planned. @param origin_of Gives a node's place in the model's file.
void check_limits(const model& from, tenlay::plan::list<tenlay::plan::node> nodes,
                  const std::function<int(int)>& origin_of);

void check_arena(const model& from, std::int64_t bytes);

/// O,I,H,W, or O,I,K for a 1-D convolution, or out,in.
tenlay::dims weight_sizes(const tenlay::plan::node& node, const tenlay::dims& input);

}  // namespace lab
