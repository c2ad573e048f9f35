// Linear layers.
#pragma once

#include "tenlay/core/detail/size_checks.hpp"
#include "tenlay/core/spec/weighted.hpp"

namespace tenlay {

/// y = x * transpose(weights) + bias. The input is ...,K and the weights are N,K.
struct linear_spec : detail::weighted_spec<linear_spec> {
  TENLAY_KEYED constexpr linear_spec(const tensor_spec& x, const tensor_spec& w) noexcept : weighted_spec(x, w) {}
};

namespace detail {
inline namespace TENLAY_ISA_KEY {

/// The sizes of a linear layer's y, for an x of sizes ...,inputs.
constexpr result<dims> layer_output_sizes(dims sizes, std::int64_t inputs, std::int64_t outputs) noexcept {
  TENLAY_TRY(check_sizes(sizes).about("input"));
  TENLAY_TRY(check_least_rank(sizes.size(), 1).about("input"));
  const int last = sizes.size() - 1;
  TENLAY_TRY(check_size(last, sizes[last], inputs).about("input"));
  sizes[last] = outputs;
  return sizes;
}

}  // namespace TENLAY_ISA_KEY
}  // namespace detail
}  // namespace tenlay
