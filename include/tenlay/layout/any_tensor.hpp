#pragma once

#include "tenlay/core/memory.hpp"
#include "tenlay/layout/any_view.hpp"

namespace tenlay {

class any_tensor;

namespace detail {
template <>
inline constexpr bool lends_its_memory<any_tensor> = true;
}  // namespace detail

/// A dense tensor whose dtype, sizes and order are values. Its elements start on a cache line, and are not initialised.
class any_tensor {
 public:
  /// How much `storage` such a tensor needs.
  TENLAY_KEYED static constexpr result<std::size_t> storage_bytes(dtype type, const dims& sizes) noexcept {
    TENLAY_TRY(detail::check_known_dtype(type));
    TENLAY_TRY(detail::check_sizes(sizes).about("sizes"));
    detail::checked bytes = size_of(type);
    for (const std::int64_t size : sizes) bytes *= size;
    // One byte more, so that even an empty tensor has an address.
    const result<std::size_t> room = detail::with_alignment_room(bytes + 1);
    return room.ok() ? room : status(errc::overflow, "the byte count overflows").about("sizes");
  }

  /// In the caller's memory, which must outlive it.
  TENLAY_KEYED static result<any_tensor> create(dtype type, const dims& sizes, const dims& order,
                                                storage memory) noexcept {
    return create_in(type, sizes, order, memory);
  }

  /// In memory that it allocates and owns.
  TENLAY_KEYED static result<any_tensor> create(dtype type, const dims& sizes, const dims& order) noexcept {
    return create_in(type, sizes, order, detail::buffer::heap{});
  }

  /// Valid while the elements live, even if the tensor is moved.
  TENLAY_KEYED any_view view() & noexcept { return elements(); }
  TENLAY_KEYED any_const_view view() const& noexcept { return elements(); }
  void view() const&& = delete;

  /// It converts to a run-time view. A temporary does so only for as long as it lives.
  TENLAY_KEYED operator detail::temporary_tensor<any_tensor>() && noexcept {
    return detail::temporary_tensor<any_tensor>(static_cast<any_tensor&&>(*this));
  }

  /// Holds nothing: operators refuse its view.
  TENLAY_KEYED any_tensor() noexcept = default;
  TENLAY_KEYED any_tensor(any_tensor&&) noexcept = default;
  TENLAY_KEYED any_tensor& operator=(any_tensor&&) noexcept = default;
  TENLAY_KEYED ~any_tensor() = default;

 private:
  template <class Memory>
  TENLAY_KEYED static result<any_tensor> create_in(dtype type, const dims& sizes, const dims& order,
                                                   Memory memory) noexcept {
    const result<std::size_t> bytes = storage_bytes(type, sizes);
    TENLAY_TRY(bytes.status());
    TENLAY_TRY(check_dim_order(order, sizes.size()).about("dim order"));
    any_tensor made;
    TENLAY_TRY(made.memory_.acquire(memory, *bytes));
    made.elements_ = {
        detail::unchecked, made.memory_.aligned(), type, sizes, detail::dense_strides(sizes, order), &order};
    return made;
  }

  TENLAY_KEYED any_view elements() const noexcept { return memory_.start() == nullptr ? any_view() : elements_; }

  detail::buffer memory_;
  any_view elements_;
};

}  // namespace tenlay
