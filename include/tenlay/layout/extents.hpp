#pragma once

#include <type_traits>
#include <utility>

#include "tenlay/core/dims.hpp"

namespace tenlay {

/// In `extents`, a size that is known only at run time.
inline constexpr index_t dynamic = -1;

namespace detail {

/// An array that takes no room when it is empty. `Owner` keeps two empty ones from needing different addresses.
template <int Count, class Owner>
struct index_array {
  index_t values[static_cast<std::size_t>(Count)];
};
template <class Owner>
struct index_array<0, Owner> {};

template <class... Types>
inline constexpr bool are_integers = (std::is_integral_v<Types> && ...);

/// Each dynamic size of the view in a failed result.
inline constexpr index_t failed_size = -2;

/// Selects constructors that trust their arguments.
struct unchecked_t {};
inline constexpr unchecked_t unchecked{};

inline namespace TENLAY_ISA_KEY {

/// A size that does not fit becomes a negative or a huge one, which operators refuse.
template <class Integer>
constexpr index_t to_index(Integer value) noexcept {
  if constexpr (sizeof(Integer) > sizeof(index_t)) {
    const auto narrow = saturated<index_t>(value);
    return static_cast<Integer>(narrow) == value ? narrow : PTRDIFF_MIN;
  } else {
    return static_cast<index_t>(value);
  }
}

}  // namespace TENLAY_ISA_KEY
}  // namespace detail

/// The logical sizes of a view. Each is a constant or `dynamic`; only the dynamic ones are stored.
template <index_t... Sizes>
class extents {
  static_assert(((Sizes >= 0 || Sizes == dynamic) && ...), "tenlay: a size cannot be negative");
  static_assert(sizeof...(Sizes) <= max_rank, "tenlay: the extents have more than TENLAY_MAX_RANK axes");

 public:
  static constexpr int rank = sizeof...(Sizes);
  static constexpr int dynamic_rank = (0 + ... + (Sizes == dynamic ? 1 : 0));
  /// The template arguments.
  static constexpr dims static_sizes{Sizes...};

  /// Dynamic sizes are 0.
  TENLAY_KEYED constexpr extents() noexcept = default;

  /// From the dynamic sizes alone, in logical order.
  template <class... Integers,
            std::enable_if_t<sizeof...(Integers) == dynamic_rank && detail::are_integers<Integers...>, int> = 0>
  TENLAY_KEYED constexpr explicit extents(Integers... sizes) noexcept : dynamic_{{detail::to_index(sizes)...}} {}

  /// From all the sizes. @pre the static ones match.
  template <class Integer>
  TENLAY_KEYED constexpr extents(detail::unchecked_t /*tag*/, [[maybe_unused]] const Integer* sizes) noexcept {
    if constexpr (dynamic_rank > 0) {
      TENLAY_UNROLL
      for (int axis = 0; axis < rank; ++axis) {
        if (static_sizes[axis] == dynamic) dynamic_.values[places[axis]] = static_cast<index_t>(sizes[axis]);
      }
    }
  }

  /// @pre 0 <= axis < rank.
  TENLAY_KEYED constexpr index_t operator[](int axis) const noexcept {
    if constexpr (dynamic_rank == 0) {
      return static_cast<index_t>(static_sizes[axis]);
    } else if constexpr (dynamic_rank == rank) {
      return dynamic_.values[axis];
    } else {
      return static_sizes[axis] == dynamic ? dynamic_.values[places[axis]] : static_cast<index_t>(static_sizes[axis]);
    }
  }

 private:
  /// Where each dynamic size is stored.
  static constexpr dims places = [] {
    dims positions;
    int next = 0;
    for (const std::int64_t size : static_sizes) positions.push_back(size == dynamic ? next++ : 0);
    return positions;
  }();

  TENLAY_NO_UNIQUE_ADDRESS detail::index_array<dynamic_rank, extents> dynamic_{};
};

namespace detail {

template <int Left, index_t... Sizes>
struct all_dynamic : all_dynamic<Left - 1, dynamic, Sizes...> {};
template <index_t... Sizes>
struct all_dynamic<0, Sizes...> {
  using type = extents<Sizes...>;
};

inline namespace TENLAY_ISA_KEY {

/// Whether every shape of static sizes `from` is also one of `to`.
constexpr bool sizes_always_fit(const dims& from, const dims& to) noexcept {
  if (from.size() != to.size()) return false;
  for (int axis = 0; axis < to.size(); ++axis) {
    if (to[axis] != dynamic && to[axis] != from[axis]) return false;
  }
  return true;
}

/// Whether some shape has both of these static sizes.
constexpr bool sizes_may_agree(const dims& a, const dims& b) noexcept {
  if (a.size() != b.size()) return false;
  for (int axis = 0; axis < a.size(); ++axis) {
    if (a[axis] != dynamic && b[axis] != dynamic && a[axis] != b[axis]) return false;
  }
  return true;
}

}  // namespace TENLAY_ISA_KEY
}  // namespace detail

/// Extents whose every size is dynamic.
template <int Rank>
using dextents = typename detail::all_dynamic<Rank>::type;

}  // namespace tenlay
