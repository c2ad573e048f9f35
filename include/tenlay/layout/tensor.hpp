// Typed tensors that own their elements. The elements start as zeros.
#pragma once

#include <cstdlib>
#include <new>
#include <type_traits>

#include "tenlay/layout/any_view.hpp"

namespace tenlay {

/// malloc, returning null where std::allocator would throw.
template <class T>
struct heap_allocator {
  static_assert(alignof(T) <= alignof(std::max_align_t),
                "tenlay: an over-aligned element needs an allocator of its own");
  using value_type = T;

  TENLAY_KEYED T* allocate(std::size_t count) noexcept { return static_cast<T*>(std::malloc(count * sizeof(T))); }
  TENLAY_KEYED void deallocate(T* data, std::size_t /*count*/) noexcept { std::free(data); }
};

/// Elements held in the object itself. It copies as a value, and works in constant expressions.
template <class T, class Extents, class Order = contiguous<Extents::rank>>
class fixed_tensor {
  static_assert(Extents::dynamic_rank == 0, "tenlay: a fixed_tensor needs static sizes");
  static_assert(!std::is_same_v<Order, strided>, "tenlay: a tensor is dense, so it needs an order");
  static_assert(detail::check_sizes(Extents::static_sizes).ok(), "tenlay: the element count overflows");

 public:
  using extents_type = Extents;
  using order_type = Order;
  using view_type = tenlay::view<T, Extents, Order>;
  using const_view_type = tenlay::view<const T, Extents, Order>;

  TENLAY_KEYED constexpr fixed_tensor() noexcept = default;

  TENLAY_KEYED constexpr view_type view() & noexcept { return view_type(elements_); }
  TENLAY_KEYED constexpr const_view_type view() const& noexcept { return const_view_type(elements_); }
  void view() const&& = delete;

  /// It converts to a run-time view. A temporary does so only for as long as it lives.
  TENLAY_KEYED constexpr operator detail::temporary_tensor<fixed_tensor>() && noexcept {
    return detail::temporary_tensor<fixed_tensor>(static_cast<fixed_tensor&&>(*this));
  }

  template <class... Integers>
  TENLAY_KEYED constexpr T& operator()(Integers... indices) noexcept {
    return view()(indices...);
  }
  template <class... Integers>
  TENLAY_KEYED constexpr const T& operator()(Integers... indices) const noexcept {
    return view()(indices...);
  }

 private:
  T elements_[static_cast<std::size_t>(detail::larger<index_t>(view_type().element_count(), 1))] = {};
};

/// Elements from an allocator. It moves, and `clone` copies it.
///
/// @tparam Allocator Has `allocate(count)` and `deallocate(data, count)` for T, as the standard ones do. A null pointer
///         from it becomes `errc::out_of_memory`, and an exception passes through.
template <class T, class Extents, class Order = contiguous<Extents::rank>, class Allocator = heap_allocator<T>>
class tensor {
  static_assert(!std::is_same_v<Order, strided>, "tenlay: a tensor is dense, so it needs an order");
  static_assert(std::is_trivially_copyable_v<T> && !std::is_const_v<T>,
                "tenlay: a tensor holds plain, writable values");

 public:
  using extents_type = Extents;
  using order_type = Order;
  using view_type = tenlay::view<T, Extents, Order>;
  using const_view_type = tenlay::view<const T, Extents, Order>;

  /// Allocates, and fills with zeros. @return `errc::out_of_memory`, or the fault in the sizes.
  TENLAY_KEYED static result<tensor> create(const Extents& sizes, const Allocator& allocator = Allocator()) {
    const view_type unplaced(nullptr, sizes);
    TENLAY_TRY(detail::check_sizes(unplaced.sizes()));
    const index_t count = unplaced.element_count();
    if ((detail::checked(count) * sizeof(T)).overflowed()) return status(errc::overflow, "the byte count overflows");

    // Even an empty tensor holds memory, so that "has data" and "has an allocator" are one state.
    Allocator own = allocator;
    T* const data = own.allocate(static_cast<std::size_t>(detail::larger<index_t>(count, 1)));
    if (data == nullptr) return status(errc::out_of_memory, "cannot allocate this many elements").got(count);
    for (index_t i = 0; i < count; ++i) ::new (static_cast<void*>(data + i)) T();
    return tensor(view_type(data, sizes), own);  // NOLINT(clang-analyzer-unix.Malloc): the tensor owns it.
  }

  /// From the dynamic sizes, in logical order.
  template <class... Integers, std::enable_if_t<detail::are_integers<Integers...>, int> = 0>
  TENLAY_KEYED static result<tensor> create(Integers... sizes) {
    static_assert(sizeof...(Integers) == Extents::dynamic_rank, "tenlay: create takes one size for each dynamic axis");
    return create(Extents(sizes...));
  }

  TENLAY_KEYED result<tensor> clone() const {
    if (view_.data() == nullptr) return status(errc::null_pointer, "the tensor was never created, or was moved from");
    result<tensor> made = create(view_.extents(), allocator_);
    for (index_t i = 0; made.ok() && i < view_.element_count(); ++i) made->view_.data()[i] = view_.data()[i];
    return made;
  }

  /// Valid while the elements live, even if the tensor is moved.
  TENLAY_KEYED view_type view() & noexcept { return view_; }
  TENLAY_KEYED const_view_type view() const& noexcept { return view_; }
  void view() const&& = delete;

  /// It converts to a run-time view. A temporary does so only for as long as it lives.
  TENLAY_KEYED operator detail::temporary_tensor<tensor>() && noexcept {
    return detail::temporary_tensor<tensor>(static_cast<tensor&&>(*this));
  }

  template <class... Integers>
  TENLAY_KEYED T& operator()(Integers... indices) noexcept {
    return view_(indices...);
  }
  template <class... Integers>
  TENLAY_KEYED const T& operator()(Integers... indices) const noexcept {
    return view_(indices...);
  }

  /// Holds nothing: operators refuse its view.
  TENLAY_KEYED tensor() noexcept {}  // NOLINT(modernize-use-equals-default): the allocator is left unmade.
  TENLAY_KEYED tensor(tensor&& other) noexcept { take(other); }
  TENLAY_KEYED tensor& operator=(tensor&& other) noexcept {
    if (this != &other) {
      release();
      take(other);
    }
    return *this;
  }
  TENLAY_KEYED ~tensor() { release(); }

 private:
  TENLAY_KEYED tensor(view_type elements, const Allocator& allocator) noexcept
      : view_(elements), allocator_(allocator) {}

  TENLAY_KEYED void take(tensor& other) noexcept {
    view_ = other.view_;
    if (view_.data() == nullptr) return;
    ::new (static_cast<void*>(&allocator_)) Allocator(static_cast<Allocator&&>(other.allocator_));
    other.forget();
  }

  TENLAY_KEYED void release() noexcept {
    if (view_.data() == nullptr) return;
    allocator_.deallocate(view_.data(), static_cast<std::size_t>(detail::larger<index_t>(view_.element_count(), 1)));
    forget();
  }

  TENLAY_KEYED void forget() noexcept {
    allocator_.~Allocator();
    view_ = detail::failed_value<view_type>::get();
  }

  view_type view_ = detail::failed_value<view_type>::get();
  // Alive only while there is data, so that an allocator need be neither default-constructible nor assignable.
  union {
    Allocator allocator_;
  };
};

namespace detail {
template <class T, class Extents, class Order>
inline constexpr bool lends_its_memory<fixed_tensor<T, Extents, Order>> = true;
template <class T, class Extents, class Order, class Allocator>
inline constexpr bool lends_its_memory<tensor<T, Extents, Order, Allocator>> = true;
}  // namespace detail

}  // namespace tenlay
