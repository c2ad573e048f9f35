// Maps float tensors.
#pragma once

#include "tenlay/engine/copy/plan.hpp"
#include "tenlay/engine/copy/run.hpp"
#include "tenlay/engine/float_map/entry.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

struct float_map : float_values {
  index_t step() const noexcept { return lanes; }

  void compute(const map_tile& part) const noexcept {
    function(settings, {{part.corners[0], part.corners[1]},
                        {part.row_strides[0], part.row_strides[1]},
                        part.rows,
                        part.columns,
                        part.corners[3],
                        part.row_strides[3]});
  }

  index_t lanes;
  float_map_fn* function;
  const float_map_settings& settings;
};

}  // namespace TENLAY_ISA_KEY

TENLAY_ENTRY void run_float_map(const float_map_kernel& kernel, float_map_fn* function,
                                const float_map_settings& settings, const any_const_view& a, const any_const_view& b,
                                const any_const_view& output, const executor& threads) noexcept {
  map_all(float_map{{kernel.casts}, kernel.lanes, function, settings}, {&a, &b, &a, &output}, threads);
}

}  // namespace tenlay::detail
