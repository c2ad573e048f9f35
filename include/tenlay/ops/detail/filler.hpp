#pragma once

#include "tenlay/layout/any_algebra.hpp"
#include "tenlay/ops/detail/copy_along.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

/// One element to pad with. It keeps a copy, so the original may lie in the output.
class filler {
 public:
  /// @param value A view of rank 0. With none, the element is zero.
  TENLAY_ONE_COPY status take(const any_const_view& value, dtype type) noexcept {
    if (is_absent(value)) return {};
    TENLAY_TRY(check_tensor(value, type, 0));
    return copy(value, element(type));
  }

  /// @pre the area is sound.
  TENLAY_ONE_COPY void fill(const any_view& area, const executor& threads) noexcept {
    if (has_no_elements(area.sizes())) return;
    copy_axis axes[max_rank];
    for (int axis = 0; axis < area.rank(); ++axis) axes[axis] = {area.size(axis), 0, byte_stride(area, axis)};
    copy_along(axes, area.rank(), size_of(area.dtype()), bytes_, area.data(), threads);
  }

 private:
  any_view element(dtype type) noexcept { return {unchecked, bytes_, type, {}, {}}; }

  alignas(double) unsigned char bytes_[16] = {};
};

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
