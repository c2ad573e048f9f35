// ExecuTorch's operators on dim order, for every order. Each writes to an output that the caller provides, checks it
// against the operator's other arguments, never allocates, and on failure writes nothing.
#pragma once

#include "tenlay/layout/any_algebra.hpp"
#include "tenlay/layout/any_tensor.hpp"
#include "tenlay/ops/convert.hpp"
#include "tenlay/ops/copy.hpp"
#include "tenlay/ops/detail/row_major_copy.hpp"

namespace tenlay {
namespace detail {
inline namespace TENLAY_ISA_KEY {

inline status check_output_order(const any_view& output, const dims& order) noexcept {
  TENLAY_TRY(output.check().about("output"));
  TENLAY_TRY(check_dim_order(order, output.rank()).about("dim order"));
  return check_dense_in(output.sizes(), output.strides(), order).about("output");
}

/// An input that has no order has none to preserve, so any output will do.
inline status check_order_preserved(const any_const_view& input, const any_view& output) noexcept {
  if (!input.has_dim_order() || input.sizes() != output.sizes()) return {};
  return check_output_order(output, input.dim_order());
}

}  // namespace TENLAY_ISA_KEY
}  // namespace detail

inline namespace TENLAY_ISA_KEY {

/// The same logical values in `output`, which must lie in `order`, cast to its dtype as `convert` does.
inline status to_dim_order_copy(const any_const_view& input, const dims& order, const any_view& output,
                                const executor& threads = {}) noexcept {
  TENLAY_TRY(detail::check_output_order(output, order));
  return convert(input, output, threads);
}

/// With no order given, `output` must lie in that of `input`.
inline status to_dim_order_copy(const any_const_view& input, const any_view& output,
                                const executor& threads = {}) noexcept {
  TENLAY_TRY(detail::check_order_preserved(input, output));
  return convert(input, output, threads);
}

/// As `to_dim_order_copy`, with no cast: the dtypes must be equal.
inline status clone_dim_order(const any_const_view& input, const dims& order, const any_view& output,
                              const executor& threads = {}) noexcept {
  TENLAY_TRY(detail::check_output_order(output, order));
  return copy(input, output, threads);
}
inline status clone_dim_order(const any_const_view& input, const any_view& output,
                              const executor& threads = {}) noexcept {
  TENLAY_TRY(detail::check_order_preserved(input, output));
  return copy(input, output, threads);
}

/// A tensor in the caller's memory, of which `any_tensor::storage_bytes` gives the size. Nothing is written.
inline result<any_tensor> empty_dim_order(const dims& sizes, dtype type, const dims& order, storage memory) noexcept {
  return any_tensor::create(type, sizes, order, memory);
}

/// The same, in memory that it allocates.
inline result<any_tensor> empty_dim_order(const dims& sizes, dtype type, const dims& order) noexcept {
  return any_tensor::create(type, sizes, order);
}

/// Axis i of `output` is axis axes[i] of `input`; a negative axis counts from the end. Each may have any layout.
inline status permute_copy(const any_const_view& input, const dims& axes, const any_view& output,
                           const executor& threads = {}) noexcept {
  TENLAY_TRY(input.check().about("input"));
  const result<any_const_view> permuted = permute(input, axes);
  TENLAY_TRY(permuted.status());
  return copy(*permuted, output, threads);
}

/// The elements of `input`, in row-major logical sequence, under new sizes. One may be -1. Each may have any layout.
inline status view_copy(const any_const_view& input, const dims& sizes, const any_view& output,
                        const executor& threads = {}) noexcept {
  TENLAY_TRY(input.check().about("input"));
  TENLAY_TRY(output.check().about("output"));
  TENLAY_TRY(detail::check_dtype(output.dtype(), input.dtype()).about("output"));
  const result<dims> settled = detail::reshaped_sizes(input.sizes(), sizes);
  TENLAY_TRY(settled.status());
  TENLAY_TRY(detail::check_shape(output.sizes(), *settled).about("output"));

  if (const auto as_output = reshape(input, output.sizes()); as_output.ok()) return copy(*as_output, output, threads);
  if (const auto as_input = reshape(output, input.sizes()); as_input.ok()) return copy(input, *as_input, threads);
  TENLAY_TRY(detail::check_separate(input, output).about("output"));
  detail::copy_in_row_major_sequence(input, output);
  return {};
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay
