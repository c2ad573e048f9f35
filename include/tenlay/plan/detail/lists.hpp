// What a plan holds.
#pragma once

#include "tenlay/plan/boundary.hpp"
#include "tenlay/plan/detail/table.hpp"
#include "tenlay/plan/schedule.hpp"

namespace tenlay::detail {

/// How a step goes through rows.
struct step_rows {
  plan::row_rule rule;
  index_t height = 0, width = 0;  // Of its output, or of an input that it sums.
  index_t input_height = 0;
};

/// A buffer as it is before any run is streamed.
struct whole_buffer {
  std::int64_t bytes;
  std::int64_t row_bytes;  // 0 unless each row of all its tensors lies in one stretch of so many, and in order.
  int first, last;
};

/// Each node can bring a tensor, a copy of it, and scratch.
template <std::size_t Capacity>
struct schedule {
  table<plan::planned_tensor, 2 * Capacity> tensors;
  table<plan::step, 2 * Capacity> steps;
  table<plan::buffer, 3 * Capacity> buffers;
  table<plan::boundary, Capacity> boundaries;  // The inputs, and then the outputs.
  int input_count = 0;
  // Only a streamed plan has these.
  table<plan::streamed_run, 2 * Capacity> runs;
  table<step_rows, 2 * Capacity> rows;
  table<whole_buffer, 3 * Capacity> wholes;
};

}  // namespace tenlay::detail
