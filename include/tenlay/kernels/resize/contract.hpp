// The contract of kernels that blend int8 values: along a row first, and then between two such rows.
#pragma once

#include <cstdint>
#include <string_view>

#include "tenlay/core/spec/resize.hpp"
#include "tenlay/cpu/detail/dispatch.hpp"

namespace tenlay::detail {

enum class resize_kind : std::uint8_t { blend };

struct resize_kernel {
  std::string_view name;
  isa needs;
  resize_kind kind;
  /// out = before * (resize_unit - weight) + after * weight.
  void (*blend_columns)(const std::int8_t* before, const std::int8_t* after, const std::int32_t* weights, index_t count,
                        std::int32_t* out) noexcept;
  /// The same with one weight, over the square of the unit.
  void (*blend_rows)(const std::int32_t* above, const std::int32_t* below, std::int32_t weight, resize_rule rule,
                     index_t count, std::int8_t* out) noexcept;
};

TENLAY_ENTRY TENLAY_TARGET_CONSTEXPR kernel_list<resize_kernel> resize_kernels() noexcept;

}  // namespace tenlay::detail
