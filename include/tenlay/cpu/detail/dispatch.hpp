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

/// Those at or below the limit, less one that is slow on this CPU.
TENLAY_TARGET_CONSTEXPR inline std::uint32_t allowed_isas() noexcept {
  const std::uint32_t available = available_isas();
  return available & ~isa_bit(isa::avx512_bf16, (available & slow_bf16_bit) != 0) & (2 * isa_bit(isa_limit()) - 1);
}

/// The best row of this kind that may run. @pre the list has one.
template <class Kernel, class Kind>
constexpr const Kernel& choose(kernel_list<Kernel> kernels, Kind kind) noexcept {
  const std::uint32_t allowed = allowed_isas();
  const Kernel* row = kernels.first;
  while (row->kind != kind || (allowed & isa_bit(row->needs)) == 0) ++row;
  return *row;
}

#if TENLAY_FIXED_TARGET

/// The rows of `Table` that `choose` can return. Nothing refers to the others, so they are never linked.
template <const auto& Table>
struct chosen_rows {
  using kernel = std::remove_cv_t<std::remove_reference_t<decltype(Table[0])>>;
  static constexpr std::size_t capacity = sizeof(Table) / sizeof(kernel);

  constexpr chosen_rows() noexcept {
    for (const kernel& row : Table) {
      if (&choose(kernel_list<kernel>{Table, capacity}, row.kind) == &row) rows[count++] = row;
    }
  }

  kernel rows[capacity] = {};
  std::size_t count = 0;
};

template <const auto& Table>
inline constexpr chosen_rows<Table> chosen_rows_of{};

template <const auto& Table>
inline constexpr kernel_list<typename chosen_rows<Table>::kernel> list_of{chosen_rows_of<Table>.rows,
                                                                          chosen_rows_of<Table>.count};

#else

template <const auto& Table>
inline constexpr kernel_list<std::remove_cv_t<std::remove_reference_t<decltype(Table[0])>>> list_of{
    Table, sizeof(Table) / sizeof(Table[0])};

#endif

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
