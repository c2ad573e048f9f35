// Choosing from a table of kernels. Every row has a `name`, the `isa` that it `needs` and the `kind` of work it does.
// Tables list the best first, and end in a scalar row of every kind.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "tenlay/cpu/isa.hpp"

namespace tenlay::detail {

template <class Kernel>
struct kernel_list {
  const Kernel* first;
  std::size_t count;

  TENLAY_KEYED constexpr const Kernel* begin() const noexcept { return first; }
  TENLAY_KEYED constexpr const Kernel* end() const noexcept { return first + count; }
};

inline namespace TENLAY_ISA_KEY {

/// @pre there is one.
template <class Kernel, class Kind>
constexpr const Kernel& first_allowed(const Kernel* row, Kind kind, std::uint32_t allowed) noexcept {
  while (row->kind != kind || (allowed & isa_bit(row->needs)) == 0) ++row;
  return *row;
}

/// The best row of this kind that may run. For a fixed target, the file that compiled the list has chosen already.
template <class Kernel, class Kind>
constexpr const Kernel& choose(kernel_list<Kernel> kernels, Kind kind) noexcept {
  return first_allowed(kernels.first, kind, TENLAY_FIXED_TARGET ? UINT32_MAX : allowed_tiers());
}

template <const auto& Table>
using table_row = std::remove_cv_t<std::remove_reference_t<decltype(Table[0])>>;

/// The rows of `Table` that `choose` can return, for one kind or with no `Kinds` for any. Nothing refers to the others,
/// so they are neither compiled nor linked.
template <const auto& Table, auto... Kinds>
struct kept_rows {
  static constexpr std::size_t capacity = sizeof(Table) / sizeof(Table[0]);

  constexpr kept_rows() noexcept {
    for (const table_row<Table>& row : Table) {
#if TENLAY_FIXED_TARGET
      if (&first_allowed(Table, row.kind, allowed_tiers()) != &row) continue;
#endif
      if (((row.kind == Kinds) && ...)) rows[count++] = row;
    }
  }

  table_row<Table> rows[capacity] = {};
  std::size_t count = 0;
};

template <const auto& Table, auto... Kinds>
inline constexpr kept_rows<Table, Kinds...> kept_rows_of{};

template <const auto& Table, auto... Kinds>
inline constexpr kernel_list<table_row<Table>> list_of{kept_rows_of<Table, Kinds...>.rows,
                                                       kept_rows_of<Table, Kinds...>.count};

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
