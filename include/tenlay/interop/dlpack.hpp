// DLPack 1.0 and later, both ways. Needs `<dlpack/dlpack.h>`.
#pragma once

#include <dlpack/dlpack.h>

#include <cstdint>
#include <new>
#include <type_traits>

#include "tenlay/layout/any_tensor.hpp"
#include "tenlay/layout/any_view.hpp"

static_assert(DLPACK_MAJOR_VERSION == 1, "tenlay: interop/dlpack.hpp is written for DLPack 1");

namespace tenlay {
namespace detail {

struct dlpack_code {
  dtype type;
  DLDataTypeCode code;
};

inline constexpr dlpack_code dlpack_codes[] = {
    {dtype::boolean, kDLBool}, {dtype::u8, kDLUInt},     {dtype::u16, kDLUInt},    {dtype::u32, kDLUInt},
    {dtype::u64, kDLUInt},     {dtype::i8, kDLInt},      {dtype::i16, kDLInt},     {dtype::i32, kDLInt},
    {dtype::i64, kDLInt},      {dtype::f16, kDLFloat},   {dtype::f32, kDLFloat},   {dtype::f64, kDLFloat},
    {dtype::bf16, kDLBfloat},  {dtype::c64, kDLComplex}, {dtype::c128, kDLComplex}};

struct no_owner {};

inline namespace TENLAY_ISA_KEY {

template <class Void>
result<basic_any_view<Void>> view_of_dlpack(const DLTensor& tensor) noexcept {
  if (tensor.device.device_type != kDLCPU) {
    return status(errc::unsupported, "the tensor is on a DLPack device other than the CPU")
        .got(tensor.device.device_type);
  }
  if (tensor.dtype.lanes != 1) return status(errc::unsupported, "the DLPack dtype is a vector").got(tensor.dtype.lanes);
  const dlpack_code* match = nullptr;
  for (const dlpack_code& known : dlpack_codes) {
    if (known.code == tensor.dtype.code && 8 * size_of(known.type) == tensor.dtype.bits) match = &known;
  }
  if (match == nullptr)
    return status(errc::unsupported, "no dtype has this DLPack code and width").got(tensor.dtype.code);
  if (checked(tensor.byte_offset).overflowed()) return status(errc::overflow, "the byte offset overflows");

  void* const data = tensor.data == nullptr ? nullptr : static_cast<char*>(tensor.data) + tensor.byte_offset;
  const dims sizes(tensor.shape, tensor.ndim);
  if (tensor.strides != nullptr)
    return basic_any_view<Void>::from_strides(data, match->type, sizes, {tensor.strides, tensor.ndim});
  return basic_any_view<Void>::from_dim_order(data, match->type, sizes, contiguous_order(sizes.size()));
}

template <class Void>
result<basic_any_view<Void>> view_of_dlpack(const DLManagedTensor& managed) noexcept {
  return view_of_dlpack<Void>(managed.dl_tensor);
}

template <class Void>
result<basic_any_view<Void>> view_of_dlpack(const DLManagedTensorVersioned& managed) noexcept {
  // Under another major version, no other field may be read.
  if (managed.version.major != DLPACK_MAJOR_VERSION) {
    return status(errc::unsupported, "unknown major version of DLPack")
        .expecting(DLPACK_MAJOR_VERSION)
        .got(managed.version.major);
  }
  if (!std::is_const_v<Void> && (managed.flags & DLPACK_FLAG_BITMASK_READ_ONLY) != 0) {
    return status(errc::read_only, "the DLPack tensor is read-only: use from_dlpack_const");
  }
  return view_of_dlpack<Void>(managed.dl_tensor);
}

/// One allocation holds the DLPack struct, its lists and whatever keeps the elements alive.
template <class Managed, class Owner>
struct dlpack_export {
  Managed managed;
  dims sizes, strides;
  Owner owner;
};

}  // namespace TENLAY_ISA_KEY
}  // namespace detail

inline namespace TENLAY_ISA_KEY {

/// A view of a DLTensor, DLManagedTensor or DLManagedTensorVersioned. It borrows: the caller still calls the deleter.
///
/// Null strides mean row-major, and give a view with that order. Other strides give one with no order.
/// @return `errc::read_only` if the tensor is flagged so, or `errc::unsupported` for another device.
template <class Tensor>
result<any_view> from_dlpack(const Tensor& tensor) noexcept {
  return detail::view_of_dlpack<void>(tensor);
}

/// The same for reading, so a read-only tensor is accepted.
template <class Tensor>
result<any_const_view> from_dlpack_const(const Tensor& tensor) noexcept {
  return detail::view_of_dlpack<const void>(tensor);
}

/// Describes a view to another library, which calls the deleter when it is done. A view of const elements is flagged
/// read-only; the older DLManagedTensor has no such flag, and so takes only writable views.
///
/// @param owner Is moved in, and destroyed by the deleter: a shared_ptr to the elements, say. On failure it is left.
template <class Managed = DLManagedTensorVersioned, class View, class Owner = detail::no_owner>
result<Managed*> to_dlpack(const View& elements, Owner&& owner = {}) {
  constexpr bool versioned = std::is_same_v<Managed, DLManagedTensorVersioned>;
  constexpr bool writable = std::is_convertible_v<const View&, any_view>;
  static_assert(versioned || writable, "tenlay: only DLManagedTensorVersioned can say that a tensor is read-only");
  const any_const_view tensor = elements;
  TENLAY_TRY(tensor.check());

  using block = detail::dlpack_export<Managed, std::decay_t<Owner>>;
  auto* const made = new (std::nothrow) block{{}, tensor.sizes(), tensor.strides(), static_cast<Owner&&>(owner)};
  if (made == nullptr) return status(errc::out_of_memory, "cannot allocate the DLPack struct");
  DLTensor& out = made->managed.dl_tensor;
  out.data = tensor.element_count() == 0 ? nullptr : const_cast<void*>(tensor.data());  // As DLPack asks.
  out.device = {kDLCPU, 0};
  out.ndim = tensor.rank();
  out.shape = &made->sizes[0];
  out.strides = &made->strides[0];
  for (const detail::dlpack_code& known : detail::dlpack_codes) {
    if (known.type != tensor.dtype()) continue;
    out.dtype = {static_cast<std::uint8_t>(known.code), static_cast<std::uint8_t>(8 * size_of(known.type)), 1};
  }
  // A stride that is never used may be anything here, but PyTorch cannot take a negative one.
  for (int axis = 0; axis < tensor.rank(); ++axis) {
    if ((tensor.size(axis) == 1 || tensor.element_count() == 0) && out.strides[axis] < 0) out.strides[axis] = 1;
  }
  made->managed.manager_ctx = made;
  made->managed.deleter = [](Managed* self) { delete static_cast<block*>(self->manager_ctx); };
  if constexpr (versioned) {
    made->managed.version = {DLPACK_MAJOR_VERSION, DLPACK_MINOR_VERSION};
    made->managed.flags = writable ? 0 : DLPACK_FLAG_BITMASK_READ_ONLY;
  }
  return &made->managed;
}

/// Hands a tensor's elements over. The deleter frees them.
template <class Managed = DLManagedTensorVersioned>
result<Managed*> to_dlpack(any_tensor&& tensor) {
  return to_dlpack<Managed>(tensor.view(), static_cast<any_tensor&&>(tensor));
}

/// Any other temporary tensor would be gone before the other library is done with it.
template <class Managed = DLManagedTensorVersioned, class Tensor, class... Owner,
          std::enable_if_t<detail::lends_its_memory<std::remove_const_t<Tensor>>, int> = 0>
void to_dlpack(Tensor&& keep_the_tensor_in_a_variable, Owner&&... owner) = delete;

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay
