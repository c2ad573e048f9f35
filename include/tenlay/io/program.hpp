// What an ExecuTorch program declares.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "tenlay/layout/dim_order.hpp"

namespace tenlay {

/// The values are the tags of a .pte file.
enum class value_kind : std::uint8_t {
  none = 1,
  integer,
  boolean,
  real,
  tensor,
  string,
  integer_list,
  real_list,
  boolean_list,
  tensor_list,
  optional_tensor_list
};

/// Whether a slot's sizes may differ from run to run.
enum class dynamism : std::uint8_t {
  fixed,
  bounded,  ///< The sizes are upper bounds.
  unbounded,
};

/// One input or output of a method.
struct slot_info {
  value_kind kind = value_kind::tensor;

  dtype type = dtype::u8;  ///< May be a code that tenlay has no name for, whose `size_of` is 0.
  dims sizes;              ///< Logical.
  dims order;
  tenlay::dynamism dynamism = tenlay::dynamism::fixed;

  /// The value that a scalar was exported with. A boolean is 0 or 1.
  std::int64_t integer = 0;
  double real = 0;

  /// False if the file declares none. `bind_slot` then refuses the slot.
  TENLAY_KEYED bool has_dim_order() const noexcept { return !order.empty() || sizes.empty(); }

  /// Whether contiguous and channels-last put its elements alike, so that strides cannot say which was meant.
  TENLAY_KEYED bool order_is_ambiguous() const noexcept {
    const int rank = sizes.size();
    return rank >= 3 && orders_equivalent(sizes, order, contiguous_order(rank)) &&
           orders_equivalent(sizes, order, channels_last_order(rank));
  }
};

/// One entry point of a program, such as "forward".
struct method_info {
  std::string name;
  std::vector<slot_info> inputs, outputs;
  std::vector<std::int64_t> arena_bytes;  ///< Of each planned arena. Entry i is ExecuTorch's memory id i + 1.
  std::vector<std::string> operators;     ///< Such as "aten::add.out".
  std::vector<std::string> delegates;     ///< Each call's backend.
};

struct program_info {
  std::vector<method_info> methods;

  /// Null if there is none of this name.
  TENLAY_KEYED const method_info* find(std::string_view name) const& noexcept {
    for (const method_info& method : methods) {
      if (method.name == name) return &method;
    }
    return nullptr;
  }
  void find(std::string_view name) const&& = delete;
};

namespace detail {
template <>
inline constexpr bool lends_its_memory<program_info> = true;
}  // namespace detail

inline namespace TENLAY_ISA_KEY {

constexpr std::string_view name_of(value_kind kind) noexcept {
  constexpr std::string_view names[] = {"unknown",     "none",      "int",         "bool",
                                        "double",      "tensor",    "string",      "int_list",
                                        "double_list", "bool_list", "tensor_list", "optional_tensor_list"};
  return names[kind <= value_kind::optional_tensor_list ? static_cast<int>(kind) : 0];
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay
