// Maps int8 tensors.
#pragma once

#include "tenlay/engine/copy/plan.hpp"
#include "tenlay/engine/copy/run.hpp"
#include "tenlay/engine/elementwise/entry.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

struct byte_map : byte_values {
  index_t step() const noexcept { return call.first.kernel->step; }

  void compute(const map_tile& part) const noexcept {
    const auto corner = [&](int which) { return bytes_as<std::int8_t>(part.corners[which]); };
    const auto run = [&](const map_stage& stage, int a, int b) {
      stage.kernel->run(*stage.factors, {{corner(a), corner(b)},
                                         {part.row_strides[a], part.row_strides[b]},
                                         part.rows,
                                         part.columns,
                                         corner(3),
                                         part.row_strides[3]});
    };
    run(call.first, 0, 1);
    if (call.second.kernel != nullptr) run(call.second, 3, 2);
  }

  const map_call& call;
};

}  // namespace TENLAY_ISA_KEY

TENLAY_ENTRY void run_map(const map_call& call, const executor& threads) noexcept {
  map_all(byte_map{{}, call}, call.views, threads);
}

}  // namespace tenlay::detail
