#pragma once

#include <string_view>
#include <type_traits>

#include "tenlay/cpu/executor.hpp"
#include "tenlay/engine/copy/entry.hpp"
#include "tenlay/engine/copy/inline.hpp"
#include "tenlay/layout/any_view.hpp"

namespace tenlay {
inline namespace TENLAY_ISA_KEY {

/// Copies each element of `source` to the same logical index of `destination`.
///
/// The layouts may differ, and `source` may broadcast. A view copied to itself is left alone. Never allocates.
/// @return `errc::rank_mismatch`, `shape_mismatch` or `dtype_mismatch` if the views disagree, or `errc::overlap`
///         if the destination may share memory with itself or the source. Then nothing is written.
inline status copy(const any_const_view& source, const any_view& destination, const executor& threads = {}) noexcept {
  detail::copy_nest nest;
  TENLAY_TRY(detail::plan_copy(source, destination, nest));
  detail::run_copy(nest, source.data(), destination.data(), threads);
  return {};
}

/// The same for typed views. What their types rule out does not compile, a dense copy that keeps its order is one
/// memcpy, and a small static one is inlined.
template <class T, class SourceExtents, class SourceOrder, class U, class Extents, class Order>
TENLAY_ALWAYS_INLINE status copy(const view<T, SourceExtents, SourceOrder>& source,
                                 const view<U, Extents, Order>& destination) noexcept {
  constexpr bool writable = !std::is_const_v<U>;
  constexpr bool same_type = std::is_same_v<std::remove_cv_t<T>, std::remove_cv_t<U>>;
  constexpr bool same_sizes = detail::sizes_may_agree(SourceExtents::static_sizes, Extents::static_sizes);
  static_assert(writable, "tenlay: copy cannot write through a view of const elements");
  static_assert(same_type, "tenlay: copy needs the same element type on both sides");
  static_assert(same_sizes, "tenlay: copy needs the same rank and logical sizes on both sides");

  if constexpr (!writable || !same_type || !same_sizes) {
    return {};
  } else if constexpr (detail::copies_inline<SourceExtents, SourceOrder, Extents, Order>) {
    return detail::copy_inline(source, destination);
  } else {
    return copy(any_const_view(source), any_view(destination));
  }
}

}  // namespace TENLAY_ISA_KEY

/// A copy that is checked and planned once, to be run on any buffers of the same layouts. It needs no storage and no
/// scratch.
class copy_plan {
 public:
  /// Plans `copy(source, destination)`, and refuses what that would. It also refuses a view copied to itself.
  TENLAY_KEYED static result<copy_plan> create(const any_const_view& source, const any_view& destination) noexcept;

  /// The pointers stand for the `data()` of the two views.
  /// @return `errc::null_pointer`, or `errc::overlap` if the two spans meet other than as they did when planned.
  TENLAY_KEYED status run(const void* source, void* destination, const executor& threads = {}) const noexcept;

  /// The register transpose that was chosen; else "memcpy", "elements" or "nothing".
  TENLAY_KEYED std::string_view kernel_name() const noexcept {
    switch (nest_.method) {
      case detail::copy_method::nothing: return "nothing";
      case detail::copy_method::memcpy: return "memcpy";
      case detail::copy_method::elements: return "elements";
      default: return nest_.kernel->name;
    }
  }

  /// Writes what was chosen on one line, cut to fit and terminated, for people to read. Its form may change.
  /// @return The length of the whole line, as snprintf does.
  TENLAY_KEYED std::size_t format(char* buffer, std::size_t capacity) const noexcept {
    detail::text_writer out(buffer, capacity);
    out << kernel_name();
    if (nest_.method == detail::copy_method::nothing) return out.length();
    if (nest_.method == detail::copy_method::memcpy) return (out << " of " << nest_.bytes << " bytes").length();
    out << ": loops [";
    for (int i = 0; i < nest_.outer_count; ++i) out << (i == 0 ? "" : ",") << nest_.outer[i].size;
    out << "] around " << nest_.rows.size << "x" << nest_.columns.size << " elements of " << nest_.element
        << " bytes, in blocks of " << nest_.block_rows << "x" << nest_.step_columns;
    return (out << (nest_.stages_source || nest_.stages_destination ? ", staged" : "")
                << (nest_.streams ? ", streamed" : ""))
        .length();
  }

  /// A plan that refuses to run.
  TENLAY_KEYED copy_plan() noexcept = default;

 private:
  detail::copy_nest nest_{};
  std::uintptr_t planned_distance_ = 0;
  bool created_ = false;
};

TENLAY_KEYED inline result<copy_plan> copy_plan::create(const any_const_view& source,
                                                        const any_view& destination) noexcept {
  // One result, returned from every path, so that the plan is built in place.
  result<copy_plan> plan(detail::blank);
  status outcome = detail::plan_copy(source, destination, plan->nest_);
  if (outcome.ok() && plan->nest_.method == detail::copy_method::nothing && source.element_count() != 0) {
    // A view copied to itself moves nothing, so its plan would be wrong for other buffers.
    outcome = status(errc::overlap, "a plan needs two different views").about("destination");
  }
  plan->planned_distance_ = detail::address_of(destination.data()) - detail::address_of(source.data());
  plan->created_ = true;
  if (!outcome.ok()) plan = outcome;
  return plan;
}

TENLAY_KEYED inline status copy_plan::run(const void* source, void* destination,
                                          const executor& threads) const noexcept {
  if (!created_) return detail::not_created;
  if (nest_.method == detail::copy_method::nothing) return {};
  TENLAY_TRY(detail::check_pointers(source, destination));
  if (detail::address_of(destination) - detail::address_of(source) != planned_distance_ &&
      detail::intersect(detail::range_of(source, nest_.src_span), detail::range_of(destination, nest_.dst_span))) {
    return detail::output_meets_input.about("destination");
  }
  detail::run_copy(nest_, source, destination, threads);
  return {};
}

}  // namespace tenlay

#ifndef TENLAY_SEPARATE_KERNELS
#include "tenlay/engine/copy/plan.hpp"
#include "tenlay/engine/copy/run.hpp"
#endif
