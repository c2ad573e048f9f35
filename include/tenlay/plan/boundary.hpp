// The contract between a planned network and its caller.
#pragma once

#include <string_view>

#include "tenlay/core/detail/size_checks.hpp"
#include "tenlay/layout/any_algebra.hpp"

namespace tenlay::plan {

/// One input or output, as the planned program declares it. By default it refuses every call.
struct boundary {
  std::string_view name;
  dims sizes{-1};  ///< N,H,W,C if it was absorbed, else the model's own.
  dtype type = dtype::i8;
  dims order;  ///< Contiguous, except for an output under `strategy::legacy`.
  /// Empty unless it was absorbed. The caller passes an input permuted by this; an output, permuted by this, is the
  /// model's.
  dims permutation;
  int tensor = 0;           ///< Its index in the plan.
  std::int64_t offset = 0;  ///< In the arena; -1 for a constant.

  /// Whether `strategy::nhwc_io` left its layout copy to the caller.
  TENLAY_KEYED constexpr bool absorbed() const noexcept { return !permutation.empty(); }

  TENLAY_KEYED constexpr dims model_sizes() const noexcept {
    return absorbed() ? detail::gathered(sizes, detail::inverted(channels_last_order(sizes.size()))) : sizes;
  }

  /// Its memory as the program declares it.
  TENLAY_KEYED result<any_view> declared_view(void* data) const noexcept {
    return any_view::from_dim_order(data, type, sizes, order);
  }

  /// The same memory under the model's own sizes. So `copy(x, *model_view(data))` converts an input of any layout.
  TENLAY_KEYED result<any_view> model_view(void* data) const noexcept {
    return any_view::from_dim_order(data, type, model_sizes(), absorbed() ? channels_last_order(sizes.size()) : order);
  }

  /// A tensor of the model's sizes, such as an expected output, under the declared ones. No element moves.
  TENLAY_KEYED result<any_const_view> restate(const any_const_view& as_modelled) const noexcept {
    TENLAY_TRY(detail::check_sizes(sizes).about("the boundary"));
    TENLAY_TRY(as_modelled.check());
    TENLAY_TRY(detail::check_dtype(as_modelled.dtype(), type));
    TENLAY_TRY(detail::check_shape(as_modelled.sizes(), model_sizes()));
    return absorbed() ? tenlay::permute(as_modelled, channels_last_order(sizes.size())) : as_modelled;
  }

  /// Whether the program can take this buffer as it is. It has the declared sizes, or the model's own in channels-last
  /// order. Where the two are the same numbers, they are the model's, so that NCHW never passes for NHWC.
  /// @return `errc::layout_mismatch` if it is the right tensor in the wrong layout.
  TENLAY_KEYED status check(const any_const_view& given) const noexcept {
    TENLAY_TRY(detail::check_sizes(sizes).about("the boundary"));
    TENLAY_TRY(given.check());
    TENLAY_TRY(detail::check_dtype(given.dtype(), type));
    if (absorbed() && given.sizes() == model_sizes()) {
      if (detail::check_dense_in(given.sizes(), given.strides(), channels_last_order(sizes.size())).ok()) return {};
      return {errc::layout_mismatch,
              given.sizes() != sizes ? "has its channels first, but the plan takes them last: copy it to model_view"
                                     : "has its channels first, as its equal sizes are read: copy it to model_view, or "
                                       "describe data that is channels-last by from_physical"};
    }
    TENLAY_TRY(detail::check_shape(given.sizes(), sizes));
    if (detail::check_dense_in(sizes, given.strides(), order).ok()) return {};
    return {errc::layout_mismatch,
            order == contiguous_order(order.size()) ? "must be contiguous" : "must be dense and channels-last"};
  }
};

}  // namespace tenlay::plan
