// What to do about a permute that a target refuses, in words.
#pragma once

#include <tenlay/delegate/targets.hpp>

#include <string>

#include "support/text.hpp"

namespace support {

struct ways_round {
  /// Each stays empty unless the target refuses the permute and takes what a plan makes of it. The plans are for a
  /// contiguous input, so they are made for the sizes as they lie in memory.
  ways_round(const tenlay::permute_spec& permute, const tenlay::target& toolchain) {
    using namespace tenlay;
    const tensor_spec& input = permute.input;
    if (check_on(toolchain, permute)->accepted() || !check_well_formed_permute(input, permute.axes)) return;
    const auto takes = [&](const dims& sizes, const dims& axes) {
      return check_on(toolchain, permute_spec{{sizes, input.type}, axes})->accepted();
    };
    const dims stored = detail::order_of(input);
    const dims sizes = detail::gathered(input.sizes, stored);
    const dims axes = detail::gathered(detail::inverted(stored), permute.axes);
    for (const ethos_u55::rules set : {ethos_u55::rules::vela, ethos_u55::rules::executorch_1_5}) {
      const merge_plan merged = ethos_u55::plan_merge(sizes, axes, input.type, set);
      if (merge.empty() && merged.answer.accepted() && takes(merged.sizes, merged.permutation))
        merge = "view as " + joined(merged.sizes, ",") + " and permute by " + joined(merged.permutation, ",");
      const split_plan pieces = ethos_u55::plan_split(sizes, axes, input.type, set);
      if (split.empty() && pieces.answer.accepted() && takes(pieces.piece_sizes, axes)) {
        split = std::to_string(pieces.piece_count()) + " pieces of at most " +
                joined(detail::gathered(pieces.piece_sizes, detail::inverted(stored)), ",");
      }
    }
  }

  std::string merge, split;
};

}  // namespace support
