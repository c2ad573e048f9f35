// Fits a caller's tensor to what a program declares.
#pragma once

#include "tenlay/core/detail/size_checks.hpp"
#include "tenlay/io/program.hpp"
#include "tenlay/layout/any_tensor.hpp"
#include "tenlay/ops/copy.hpp"

namespace tenlay {

/// What `bind_slot` does with a view that does not lie as the slot declares.
enum class other_layout : std::uint8_t { refuse, convert };

/// What `bind_slot` gives: a view that the program can take.
struct bound_tensor {
  /// In the slot's order, with the very strides that this implies, on size-1 axes too.
  any_const_view view;
  any_tensor copy;  ///< Holds the elements if it was converted. If not, they are still the caller's.

  TENLAY_KEYED bool converted() const noexcept { return copy.view().data() != nullptr; }
};

namespace detail {
template <>
inline constexpr bool lends_its_memory<bound_tensor> = true;
}  // namespace detail

inline namespace TENLAY_ISA_KEY {

/// Whether a tensor of any layout suits a slot: by its kind, dtype and rank, and its sizes or their bounds.
inline status check_fits(const slot_info& slot, const any_const_view& tensor) noexcept {
  if (slot.kind != value_kind::tensor) return {errc::invalid_argument, "is a tensor, and the program takes none here"};
  if (size_of(slot.type) == 0)
    return status(errc::unsupported, "the program declares a dtype code that tenlay lacks")
        .got(static_cast<int>(slot.type));
  if (!slot.has_dim_order()) return {errc::bad_format, "the program declares no dim order here, so export it again"};
  TENLAY_TRY(check_dim_order(slot.order, slot.sizes.size()).about("the declared dim order"));
  TENLAY_TRY(detail::check_tensor(tensor, slot.type, slot.sizes.size()));
  if (slot.dynamism == dynamism::fixed) return detail::check_shape(tensor.sizes(), slot.sizes);
  for (int axis = 0; axis < tensor.rank(); ++axis) {
    const std::int64_t bound = slot.dynamism == dynamism::bounded ? slot.sizes[axis] : INT32_MAX;
    if (tensor.size(axis) <= bound) continue;
    return status(errc::shape_mismatch, "a size is over its upper bound")
        .at_axis(axis)
        .expecting(bound)
        .got(tensor.size(axis));
  }
  return {};
}

}  // namespace TENLAY_ISA_KEY

namespace detail {
inline namespace TENLAY_ISA_KEY {

/// @param create Given why the layout will not do, gives the tensor to convert into, or the reason not to.
template <class Create>
result<bound_tensor> bind_with(const slot_info& slot, const any_const_view& tensor, Create create) noexcept {
  TENLAY_TRY(check_fits(slot, tensor));
  const status in_order = check_dense_in(tensor.sizes(), tensor.strides(), slot.order);
  if (in_order.ok()) {
    return bound_tensor{*any_const_view::from_dim_order(tensor.data(), slot.type, tensor.sizes(), slot.order), {}};
  }
  result<any_tensor> converted = create(in_order);
  TENLAY_TRY(converted.status());
  TENLAY_TRY(copy(tensor, converted->view()));
  return bound_tensor{converted->view(), static_cast<any_tensor&&>(*converted)};
}

}  // namespace TENLAY_ISA_KEY
}  // namespace detail

inline namespace TENLAY_ISA_KEY {

/// Passes a view as it is if its layout is equivalent to the slot's. Converting allocates.
/// @return What `check_fits` does, or `errc::layout_mismatch`.
inline result<bound_tensor> bind_slot(const slot_info& slot, kept_view tensor,
                                      other_layout otherwise = other_layout::refuse) noexcept {
  return detail::bind_with(slot, tensor, [&](const status& mismatch) -> result<any_tensor> {
    if (otherwise == other_layout::convert) return any_tensor::create(slot.type, tensor.sizes(), slot.order);
    return mismatch.about("not in the declared dim order");
  });
}

/// Converts, if need be, into the caller's memory: `any_tensor::storage_bytes` says how much.
inline result<bound_tensor> bind_slot(const slot_info& slot, kept_view tensor, storage memory) noexcept {
  return detail::bind_with(slot, tensor, [&](const status& /*mismatch*/) {
    return any_tensor::create(slot.type, tensor.sizes(), slot.order, memory);
  });
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay
