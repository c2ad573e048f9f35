#pragma once

#include <cstdint>
#include <type_traits>

#include "tenlay/core/dtype.hpp"
#include "tenlay/core/result.hpp"
#include "tenlay/layout/detail/addressable.hpp"
#include "tenlay/layout/view.hpp"

namespace tenlay {
namespace detail {

template <class Tensor>
class temporary_tensor;

}  // namespace detail

/// A view whose dtype, rank, sizes and strides are values. Use it as `any_view` or `any_const_view`.
///
/// Typed views convert to it implicitly; `as` is the checked way back. It has a dim order only if one was declared.
template <class Void>
class basic_any_view {
  template <class T>
  static constexpr bool points_to = std::is_convertible_v<T*, Void*>;

 public:
  /// A view of nothing, which every operator refuses.
  TENLAY_KEYED constexpr basic_any_view() noexcept = default;

  template <class T, class Extents, class Order, std::enable_if_t<points_to<T>, int> = 0>
  TENLAY_KEYED constexpr basic_any_view(const view<T, Extents, Order>& typed) noexcept
      : data_(typed.data()), sizes_(typed.sizes()), strides_(typed.strides()), dtype_(dtype_of<T>) {
    if constexpr (!std::is_same_v<Order, strided>) declare_order(Order::axes);
  }

  template <class Other, std::enable_if_t<points_to<Other> && !std::is_same_v<Other, Void>, int> = 0>
  TENLAY_KEYED constexpr basic_any_view(const basic_any_view<Other>& other) noexcept
      : data_(other.data_),
        sizes_(other.sizes_),
        strides_(other.strides_),
        order_(other.order_),
        has_order_(other.has_order_),
        dtype_(other.dtype_) {}

  /// Of a tensor that owns its elements.
  template <class Owner, class Tensor = std::remove_cv_t<std::remove_reference_t<Owner>>,
            std::enable_if_t<std::is_lvalue_reference_v<Owner> && detail::lends_its_memory<Tensor>, int> = 0,
            std::enable_if_t<points_to<std::remove_pointer_t<decltype(std::declval<Owner>().view().data())>>, int> = 0>
  TENLAY_KEYED constexpr basic_any_view(Owner&& tensor) noexcept
      : basic_any_view(tensor.view()) {}  // NOLINT(bugprone-forwarding-reference-overload)

  /// A temporary tensor can be passed to a call, but no view of it can be kept.
  template <class Tensor>
  basic_any_view(detail::temporary_tensor<Tensor>&& keep_the_tensor_in_a_variable) = delete;
  template <class Tensor, std::enable_if_t<detail::lends_its_memory<Tensor>, int> = 0>
  explicit basic_any_view(Tensor&& keep_the_tensor_in_a_variable) =
      delete;  // NOLINT(bugprone-forwarding-reference-overload)
  template <class Tensor, std::enable_if_t<detail::lends_its_memory<Tensor>, int> = 0>
  basic_any_view& operator=(Tensor&& keep_the_tensor_in_a_variable) = delete;

  /// Trusts its arguments. @param order Null for a view that has none.
  TENLAY_KEYED constexpr basic_any_view(detail::unchecked_t /*tag*/, Void* data, tenlay::dtype type, const dims& sizes,
                                        const dims& strides, const dims* order = nullptr) noexcept
      : data_(data), sizes_(sizes), strides_(strides), dtype_(type) {
    if (order != nullptr) declare_order(*order);
  }

  /// The same layout, elsewhere.
  template <class Other>
  TENLAY_KEYED constexpr basic_any_view(detail::unchecked_t /*tag*/, Void* data,
                                        const basic_any_view<Other>& like) noexcept
      : data_(data),
        sizes_(like.sizes_),
        strides_(like.strides_),
        order_(like.order_),
        has_order_(like.has_order_),
        dtype_(like.dtype_) {}

  /// A dense view with logical `sizes`, laid out in `order`.
  TENLAY_KEYED static result<basic_any_view> from_dim_order(Void* data, tenlay::dtype type, const dims& sizes,
                                                            const dims& order) noexcept {
    TENLAY_TRY(sizes.check().about("sizes"));
    TENLAY_TRY(check_dim_order(order, sizes.size()).about("dim order"));
    const basic_any_view made(detail::unchecked, data, type, sizes, detail::dense_strides(sizes, order), &order);
    TENLAY_TRY(made.check());
    return made;
  }

  /// A view with no dim order. Strides count elements and may be 0 or negative; `data` points at index (0, ..., 0).
  TENLAY_KEYED static result<basic_any_view> from_strides(Void* data, tenlay::dtype type, const dims& sizes,
                                                          const dims& strides) noexcept {
    TENLAY_TRY(detail::check_strides(sizes, strides));
    const basic_any_view made(detail::unchecked, data, type, sizes, strides);
    TENLAY_TRY(made.check());
    return made;
  }

  TENLAY_KEYED constexpr Void* data() const noexcept { return data_; }
  TENLAY_KEYED constexpr tenlay::dtype dtype() const noexcept { return dtype_; }
  TENLAY_KEYED constexpr int rank() const noexcept { return sizes_.size(); }
  TENLAY_KEYED constexpr const dims& sizes() const noexcept { return sizes_; }
  TENLAY_KEYED constexpr const dims& strides() const noexcept { return strides_; }

  /// @pre 0 <= axis < rank(), here and in `stride`.
  TENLAY_KEYED constexpr index_t size(int axis) const noexcept { return static_cast<index_t>(sizes_[axis]); }
  TENLAY_KEYED constexpr index_t stride(int axis) const noexcept { return static_cast<index_t>(strides_[axis]); }

  TENLAY_KEYED constexpr index_t element_count() const noexcept {
    index_t count = 1;
    for (int axis = 0; axis < rank(); ++axis) count = detail::wrapping_product(count, size(axis));
    return count;
  }

  TENLAY_KEYED constexpr bool has_dim_order() const noexcept { return has_order_; }

  /// The declared order, or an empty list if there is none.
  TENLAY_KEYED constexpr dims dim_order() const noexcept {
    if (!sizes_.valid()) return sizes_;
    dims order;
    for (int i = 0; has_order_ && i < rank(); ++i) order.push_back(static_cast<std::int64_t>(order_ >> (4 * i) & 15U));
    return order;
  }

  /// What every operator asks first: are the sizes sound, and is the data there and aligned?
  TENLAY_KEYED status check() const noexcept { return detail::check_addressable(data_, dtype_, sizes_, strides_); }

  /// This view as the typed `View`, if the dtype, the static sizes and the address of every element agree.
  /// Orders that differ only in size-1 axes give the same addresses, so either is accepted for the other.
  template <class View>
  TENLAY_KEYED result<View> as() const noexcept {
    using element = typename View::element_type;
    static_assert(std::is_const_v<element> || !std::is_const_v<Void>,
                  "tenlay: an any_const_view converts only to a view of const elements");
    TENLAY_TRY(check());
    TENLAY_TRY(detail::check_dtype(dtype_, dtype_of<element>));
    TENLAY_TRY(detail::check_rank(rank(), View::rank));
    for (int axis = 0; axis < View::rank; ++axis) {
      const std::int64_t fixed = View::extents_type::static_sizes[axis];
      if (fixed != dynamic) TENLAY_TRY(detail::check_size(axis, sizes_[axis], fixed));
    }
    if constexpr (!View::is_strided) TENLAY_TRY(detail::check_dense_in(sizes_, strides_, View::order_type::axes));
    return View(detail::unchecked, static_cast<element*>(data_), sizes_.data(), strides_.data());
  }

 private:
  template <class Other>
  friend class basic_any_view;

  TENLAY_KEYED constexpr void declare_order(const dims& order) noexcept {
    has_order_ = true;
    for (int i = 0; i < order.size(); ++i) order_ |= static_cast<std::uint64_t>(order[i]) << (4 * i);
  }

  Void* data_ = nullptr;
  dims sizes_ = detail::failed_value<dims>::get();
  dims strides_ = sizes_;
  std::uint64_t order_ = 0;  // Four bits for each axis, outermost lowest.
  bool has_order_ = false;
  tenlay::dtype dtype_ = tenlay::dtype::u8;
};

using any_view = basic_any_view<void>;
using any_const_view = basic_any_view<const void>;

/// A parameter whose view is kept after the call. A temporary tensor does not convert to it.
using kept_view = any_const_view;

namespace detail {

/// What a temporary tensor converts to. It takes the elements over, so a reference to it is sound for as long as it
/// lives. A copy of its view, such as a `kept_view`, does not compile.
template <class Tensor>
class temporary_tensor : public any_const_view {
 public:
  TENLAY_KEYED constexpr explicit temporary_tensor(Tensor&& tensor) noexcept : owner_(static_cast<Tensor&&>(tensor)) {
    static_cast<any_const_view&>(*this) = owner_.view();
  }
  temporary_tensor(const temporary_tensor&) = delete;

 private:
  Tensor owner_;
};

}  // namespace detail

}  // namespace tenlay
