// The product of two stacks of matrices.
#pragma once

#include "tenlay/core/spec/elementwise.hpp"
#include "tenlay/core/spec/linear.hpp"
#include "tenlay/core/tensor_spec.hpp"

namespace tenlay {

/// `a` is ...,M,K and `b` is ...,K,N.
struct matmul_spec {
  tensor_spec a, b;
};

}  // namespace tenlay

namespace tenlay::detail {

/// So many products of nine bits by nine add up within int32.
inline constexpr index_t matmul_depth_limit = INT32_MAX / 255 / 255;

inline namespace TENLAY_ISA_KEY {

/// From ...,M,K and ...,K,N, whose leading axes broadcast.
constexpr result<dims> product_sizes(dims a, dims b) noexcept {
  TENLAY_TRY(check_sizes(a).about("a"));
  TENLAY_TRY(check_sizes(b).about("b"));
  TENLAY_TRY(check_least_rank(a.size(), 2).about("a"));
  TENLAY_TRY(check_least_rank(b.size(), 2).about("b"));
  TENLAY_TRY(check_size(b.size() - 2, b[b.size() - 2], a[a.size() - 1]).about("b"));
  a[a.size() - 1] = b[b.size() - 2] = 1;
  return broadcast_sizes(a, b);
}

/// The same for int8, whose depth has a limit.
constexpr result<dims> matmul_output_sizes(const dims& a, const dims& b) noexcept {
  const result<dims> sizes = product_sizes(a, b);
  TENLAY_TRY(sizes.status());
  const std::int64_t depth = a[a.size() - 1];
  if (depth > 0 && depth <= matmul_depth_limit) return sizes;
  return status(errc::unsupported, "its depth is 0, or too large for sums in int32")
      .about("a")
      .expecting(matmul_depth_limit)
      .got(depth);
}

/// TensorFlow Lite Micro multiplies the inputs' scales in float. Under `fp32` the multiplier is a float's bits.
constexpr fixed_point_factor matmul_factor(const binary_params& params) noexcept {
  const double factor =
      smaller(quotient(in_float(params.a_scale * params.b_scale), params.output_scale), saturating_factor);
  if (params.rule != rounding::fp32) return bounded_factor(factor);
  return {bit_cast<std::int32_t>(static_cast<float>(factor)), 0};
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
