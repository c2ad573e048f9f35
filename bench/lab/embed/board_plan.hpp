// Plans a model for a board.
#pragma once

#include "bench/lab/embed/cores.hpp"
#include "bench/lab/placement.hpp"

namespace lab {

/// With the scratch that the board's kernels need. @param target Null for any core. @param budget_bytes As in
/// `plan::options`.
placement place_on_board(const model& subject, tenlay::plan::strategy strategy, const core* target,
                         std::int64_t budget_bytes);

}  // namespace lab
