// What a kernel needs inside ExecuTorch 1.6: its tensors, errors, temporary memory and threads. Needs its headers.
#pragma once

#include <executorch/runtime/core/exec_aten/util/tensor_util.h>
#include <executorch/runtime/kernel/kernel_runtime_context.h>
#include <executorch/runtime/kernel/thread_parallel_interface.h>

#include <atomic>
#include <cstdint>
#include <optional>

#include "tenlay/core/memory.hpp"
#include "tenlay/cpu/executor.hpp"
#include "tenlay/interop/detail/spinning_team.hpp"
#include "tenlay/layout/any_view.hpp"
#include "tenlay/ops/no_tensor.hpp"

#ifdef USE_ATEN_LIB
#error "tenlay: in ATen mode a tensor has no dim order. Pass it by DLPack."
#endif

namespace tenlay {
namespace detail {

/// What ExecuTorch's `TensorImpl` points to.
struct executorch_fields {
  std::int32_t sizes[max_rank], strides[max_rank];
  std::uint8_t order[max_rank];
  void* data;
  int rank;
  ::executorch::aten::ScalarType type;
};

inline namespace TENLAY_ISA_KEY {

template <class Void>
result<basic_any_view<Void>> view_of_executorch(const ::executorch::aten::Tensor& tensor) noexcept {
  if (tensor.device_type() != ::executorch::aten::DeviceType::CPU)
    return status(errc::unsupported, "the tensor is on a device other than the CPU");
  const auto type = static_cast<dtype>(tensor.scalar_type());
  if (size_of(type) == 0) return status(errc::unsupported, "no dtype has this ScalarType").got(static_cast<int>(type));
  if (!tensor.unsafeGetTensorImpl()->has_layout_metadata())
    return status(errc::layout_mismatch, "the tensor was made with no dim order or no strides");
  return basic_any_view<Void>::from_dim_order(tensor.mutable_data_ptr(), type, {tensor.sizes().data(), tensor.dim()},
                                              {tensor.dim_order().data(), tensor.dim()});
}

/// ExecuTorch keeps sizes and strides in 32 bits.
inline status narrow_to_int32(const dims& numbers, std::int32_t* narrowed) noexcept {
  for (int axis = 0; axis < numbers.size(); ++axis) {
    if (numbers[axis] > INT32_MAX)
      return status(errc::overflow, "does not fit ExecuTorch's int32").at_axis(axis).got(numbers[axis]);
    narrowed[axis] = static_cast<std::int32_t>(numbers[axis]);
  }
  return {};
}

}  // namespace TENLAY_ISA_KEY
}  // namespace detail

/// An ExecuTorch tensor over a view's elements, which it borrows. `to_executorch` makes one.
class executorch_tensor {
 public:
  executorch_tensor() = default;
  TENLAY_KEYED explicit executorch_tensor(detail::executorch_fields fields) noexcept : fields_(fields) {}

  /// The handle that kernels and `EValue` take. It points into this object, so take it after any move or copy.
  TENLAY_KEYED ::executorch::aten::Tensor handle() & noexcept {
    return ::executorch::aten::Tensor(
        &impl_.emplace(fields_.type, fields_.rank, fields_.sizes, fields_.data, fields_.order, fields_.strides));
  }

 private:
  detail::executorch_fields fields_{};
  std::optional<::executorch::aten::TensorImpl> impl_;
};

namespace detail {
template <>
inline constexpr bool lends_its_memory<executorch_tensor> = true;
}  // namespace detail

/// A pool over ExecuTorch's `parallel_for`. Without ET_USE_THREADPOOL it runs on the calling thread.
class executorch_pool {
 public:
  TENLAY_KEYED int concurrency() const noexcept { return workers_; }

  /// Workers take indices as they become free, since the pool's threads sleep between calls and start late.
  TENLAY_KEYED void run(index_t count, task work) const noexcept {
    std::atomic<index_t> next{0};
    ::executorch::extension::parallel_for(0, workers_, 1, [&](std::int64_t worker, std::int64_t /*end*/) {
      for (index_t index = next++; index < count; index = next++) work(static_cast<int>(worker), index);
    });
  }

  /// Calls body(executor) once, and keeps the pool's other threads awake to help it, as `openmp_pool::with_team` does.
  template <class Body>
  TENLAY_KEYED void with_team(const Body& body) const noexcept {
    if (workers_ == 1) return body(executor());
    detail::spinning_team team(workers_);
    std::atomic<int> arrivals{0};
    // The first to come leads, since a pool that is busy or turned off runs them all in turn on one thread.
    ::executorch::extension::parallel_for(0, team.concurrency(), 1, [&](std::int64_t /*begin*/, std::int64_t /*end*/) {
      if (const int worker = arrivals++; worker > 0) return team.serve(worker);
      body(executor(team));
      team.dismiss();
    });
  }

 private:
  int workers_ = detail::larger(detail::saturated<int>(::executorch::extension::get_thread_count()), 1);
};

inline namespace TENLAY_ISA_KEY {

/// A view of a tensor's elements, with its dim order.
/// @return `errc::unsupported` for another device, or a ScalarType that has no dtype; `layout_mismatch` if it has no
/// dim order.
inline result<any_view> from_executorch(const ::executorch::aten::Tensor& tensor) noexcept {
  return detail::view_of_executorch<void>(tensor);
}

/// The same for reading.
inline result<any_const_view> from_executorch_const(const ::executorch::aten::Tensor& tensor) noexcept {
  return detail::view_of_executorch<const void>(tensor);
}

/// The same for an optional argument. A missing one gives `no_bias`.
inline result<any_const_view> from_executorch_const(const std::optional<::executorch::aten::Tensor>& tensor) noexcept {
  return tensor.has_value() ? from_executorch_const(*tensor) : no_bias;
}

/// Gives a kernel's `out` its sizes, as every kernel must under dynamic shapes, and then a view of it.
/// @param sizes Such as those from an operator's `output_sizes`, whose failure is passed on.
/// @return `errc::shape_mismatch` if the tensor is static or too small.
inline result<any_view> resize_in_executorch(::executorch::aten::Tensor& out, const result<dims>& sizes) noexcept {
  TENLAY_TRY(sizes.status());
  TENLAY_TRY(detail::check_sizes(*sizes).about("output"));
  std::int32_t narrowed[max_rank] = {};
  TENLAY_TRY(detail::narrow_to_int32(*sizes, narrowed).about("output"));
  const ::executorch::aten::ArrayRef<std::int32_t> wanted(narrowed, static_cast<std::size_t>(sizes->size()));
  if (::executorch::runtime::resize_tensor(out, wanted) != ::executorch::runtime::Error::Ok)
    return status(errc::shape_mismatch, "ExecuTorch cannot give it the sizes that it needs").about("output");
  return from_executorch(out);
}

/// Describes a view to ExecuTorch, with its dim order.
/// @return `errc::layout_mismatch` if the view has no dim order or is not dense in it, as ExecuTorch's tensors are.
inline result<executorch_tensor> to_executorch(const any_view& elements) noexcept {
  TENLAY_TRY(elements.check());
  if (!elements.has_dim_order()) return status(errc::layout_mismatch, "has no dim order: declare one by with_order");
  const dims order = elements.dim_order();
  TENLAY_TRY(detail::check_dense_in(elements.sizes(), elements.strides(), order));
  detail::executorch_fields fields{};
  TENLAY_TRY(detail::narrow_to_int32(elements.sizes(), fields.sizes).about("size"));
  TENLAY_TRY(detail::narrow_to_int32(detail::dense_strides(elements.sizes(), order), fields.strides).about("stride"));
  for (int i = 0; i < order.size(); ++i) fields.order[i] = static_cast<std::uint8_t>(order[i]);
  fields.data = elements.data();
  fields.rank = elements.rank();
  fields.type = static_cast<::executorch::aten::ScalarType>(elements.dtype());
  return executorch_tensor(fields);
}

/// The nearest of ExecuTorch's error codes.
constexpr ::executorch::runtime::Error to_executorch(const status& outcome) noexcept {
  using error = ::executorch::runtime::Error;
  switch (outcome.code()) {
    case errc::ok: return error::Ok;
    case errc::dtype_mismatch: return error::InvalidType;
    case errc::unsupported: return error::NotSupported;
    case errc::short_buffer:
    case errc::out_of_memory: return error::MemoryAllocationFailed;
    case errc::read_only:
    case errc::io_error: return error::AccessFailed;
    case errc::bad_format: return error::InvalidExternalData;
    default: return error::InvalidArgument;
  }
}

/// If `outcome` is a failure, logs its message through ExecuTorch and fails the kernel.
inline void report_to_executorch(::executorch::runtime::KernelRuntimeContext& context, const status& outcome) noexcept {
  if (outcome.ok()) return;
  char message[200];
  outcome.format(message, sizeof(message));
  ET_LOG(Error, "tenlay: %s", message);
  context.fail(to_executorch(outcome));
}

/// Scratch from the method's temporary allocator, valid until the kernel returns.
/// @return `errc::out_of_memory` if the method has no such allocator, or it is full.
inline result<scratch> scratch_from_executorch(::executorch::runtime::KernelRuntimeContext& context,
                                               std::size_t bytes) noexcept {
  if (bytes == 0) return scratch{nullptr, 0};
  const ::executorch::runtime::Result<void*> memory = context.allocate_temp(bytes);
  if (memory.ok()) return scratch{*memory, bytes};
  return status(errc::out_of_memory, "the temporary allocator is missing, or cannot give this many bytes")
      .about("scratch")
      .got(detail::saturated<std::int64_t>(bytes));
}

/// The body of a kernel: resizes `out`, and runs a created operator with ExecuTorch's temporary memory and threads.
template <class Operator>
status run_in_executorch(::executorch::runtime::KernelRuntimeContext& context, const Operator& created,
                         const ::executorch::aten::Tensor& input, ::executorch::aten::Tensor& out) noexcept {
  const result<any_const_view> from = from_executorch_const(input);
  TENLAY_TRY(from.status().about("input"));
  const result<any_view> to = resize_in_executorch(out, created.output_sizes(from->sizes()));
  TENLAY_TRY(to.status());
  const executorch_pool pool;
  const result<scratch> memory = scratch_from_executorch(context, created.scratch_bytes(*from, *to, pool));
  TENLAY_TRY(memory.status());
  return created.run(*from, *to, *memory, pool);
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay
