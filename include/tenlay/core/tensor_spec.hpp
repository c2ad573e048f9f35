#pragma once

#include <cstdint>
#include <type_traits>
#include <utility>

#include "tenlay/core/dims.hpp"
#include "tenlay/core/dtype.hpp"

namespace tenlay {

/// What shares one scale in a quantized tensor.
enum class granularity : std::uint8_t {
  per_tensor,
  per_channel,
  per_block,      ///< A run of the last axis.
  per_inference,  ///< Dynamic quantization: chosen at run time, from the values.
};

/// A tensor without its data. Making one cannot fail; each `with_` function returns a changed copy.
struct tensor_spec {
  dims sizes;  ///< Logical.
  dtype type;
  dims order;         ///< Empty means contiguous.
  bool dense = true;  ///< False for a view that declares no order.

  // For integer types only.
  int packed_bits = 0;  ///< 2 or 4 when several elements share a byte, else 0.
  granularity scales = granularity::per_tensor;
  int scale_axis = 0;           ///< Under `per_channel`.
  std::int64_t block_size = 0;  ///< Under `per_block`: how many elements share a scale.
  float smallest_scale = 1.0F;
  float largest_scale = 1.0F;
  std::int32_t zero_point = 0;

  TENLAY_KEYED constexpr tensor_spec(const dims& logical_sizes, dtype element, const dims& dim_order = {}) noexcept
      : sizes(logical_sizes), type(element), order(dim_order) {}

  /// From a typed view. One with static sizes needs no data: pass `View()`.
  template <class View, class Order = typename View::order_type,
            class Element = std::remove_pointer_t<decltype(std::declval<const View&>().data())>>
  TENLAY_KEYED constexpr tensor_spec(const View& typed) noexcept
      : sizes(typed.sizes()), type(dtype_of<Element>), dense(!View::is_strided) {
    if constexpr (!View::is_strided) order = Order::axes;
  }

  /// From an `any_view` or an `any_const_view`.
  template <class View, class = decltype(std::declval<const View&>().has_dim_order())>
  TENLAY_KEYED constexpr tensor_spec(const View& erased) noexcept
      : sizes(erased.sizes()), type(erased.dtype()), order(erased.dim_order()), dense(erased.has_dim_order()) {}

  TENLAY_KEYED constexpr tensor_spec with_packed_bits(int bits) const noexcept {
    tensor_spec changed = *this;
    changed.packed_bits = bits;
    return changed;
  }

  TENLAY_KEYED constexpr tensor_spec with_zero_point(std::int32_t zero) const noexcept {
    tensor_spec changed = *this;
    changed.zero_point = zero;
    return changed;
  }

  TENLAY_KEYED constexpr tensor_spec with_scale(float scale) const noexcept { return with_scale_range(scale, scale); }

  TENLAY_KEYED constexpr tensor_spec with_scale_range(float smallest, float largest) const noexcept {
    tensor_spec changed = *this;
    changed.smallest_scale = smallest;
    changed.largest_scale = largest;
    return changed;
  }

  TENLAY_KEYED constexpr tensor_spec with_channel_scales(int axis = 0) const noexcept {
    tensor_spec changed = *this;
    changed.scales = granularity::per_channel;
    changed.scale_axis = axis;
    return changed;
  }

  TENLAY_KEYED constexpr tensor_spec with_block_scales(std::int64_t size) const noexcept {
    tensor_spec changed = *this;
    changed.scales = granularity::per_block;
    changed.block_size = size;
    return changed;
  }

  TENLAY_KEYED constexpr tensor_spec with_dynamic_scales() const noexcept {
    tensor_spec changed = *this;
    changed.scales = granularity::per_inference;
    return changed;
  }
};

}  // namespace tenlay
