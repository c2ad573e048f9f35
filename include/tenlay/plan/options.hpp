#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "tenlay/core/result.hpp"

namespace tenlay::plan {

/// As a capacity: as much as the graph needs, from the heap. Such a plan is no constant expression.
inline constexpr std::size_t on_heap = 0;

/// The most nodes in a graph.
inline constexpr std::size_t max_nodes = 32768;

/// Under each, convolutions and pools work on channels-last tensors.
enum class strategy : std::uint8_t {
  legacy,           ///< Inputs are NCHW. An output stays as it was computed, and its dim order says how.
  explicit_layout,  ///< Inputs and outputs are contiguous NCHW.
  nhwc_io,          ///< The same, but where a copy is at an input or an output, the caller's tensor is NHWC instead.
  fused,            ///< Inputs and outputs are NCHW, and operators change the layout as they work. There are no copies.
  streamed,  ///< As `nhwc_io`, but runs of layers pass on a few rows at a time, so that their tensors are never whole.
};

inline constexpr strategy all_strategies[] = {strategy::legacy, strategy::explicit_layout, strategy::nhwc_io,
                                              strategy::fused, strategy::streamed};

enum class memory_planner : std::uint8_t {
  search,  ///< Starts from `greedy`, and tries other orders until one needs only the peak of live bytes.
  greedy,  ///< ExecuTorch's.
};

struct options {
  plan::strategy strategy = plan::strategy::fused;
  memory_planner memory = memory_planner::search;
  std::int64_t alignment = 16;  ///< Of every size and offset in the arena. A power of two, up to 65536.
  /// For operators that take any strides. A slice is then a view, as is a permute that keeps the innermost axis, and
  /// what is concatenated is written straight into its place. Inputs and outputs stay dense.
  bool views = false;
  /// For `streamed`, which then takes the fewest instructions that fit in this arena, or else the least arena. With 0
  /// it takes the least that adds under a tenth to them.
  std::int64_t budget_bytes = 0;
};

}  // namespace tenlay::plan

template <>
struct tenlay::detail::failed_value<tenlay::plan::strategy> {
  TENLAY_KEYED static constexpr plan::strategy get() noexcept { return plan::strategy{UINT8_MAX}; }
};

namespace tenlay::plan {
inline namespace TENLAY_ISA_KEY {

constexpr std::string_view name_of(strategy choice) noexcept {
  switch (choice) {
    case strategy::legacy: return "legacy";
    case strategy::explicit_layout: return "explicit";
    case strategy::nhwc_io: return "nhwc_io";
    case strategy::fused: return "fused";
    case strategy::streamed: return "streamed";
  }
  return "unknown";
}

/// From the flags of ExecuTorch's Cortex-M backend. Release 1.6 has the first, and only the draft PR 22029 the second.
constexpr result<strategy> strategy_for(bool use_explicit_layout, bool use_nhwc_io) noexcept {
  if (use_explicit_layout) return use_nhwc_io ? strategy::nhwc_io : strategy::explicit_layout;
  if (use_nhwc_io) return status(errc::invalid_argument, "needs use_explicit_layout").about("use_nhwc_io");
  return strategy::legacy;
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::plan
