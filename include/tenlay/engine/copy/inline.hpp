// The copies between dense typed views that need no plan.
#pragma once

#include <cstring>
#include <type_traits>
#include <utility>

#include "tenlay/engine/checks.hpp"
#include "tenlay/layout/view.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

/// Up to this many elements, unrolled moves cost less than planning.
inline constexpr index_t inline_copy_limit = 64;

template <class Extents>
inline constexpr bool is_small_and_static = [] {
  std::int64_t count = 1;
  for (const std::int64_t size : Extents::static_sizes) {
    count = saturating_product(count, size == dynamic ? INT64_MAX : larger<std::int64_t>(size, 1));
  }
  return count <= inline_copy_limit;
}();

template <class SourceExtents, class SourceOrder, class Extents, class Order>
inline constexpr bool copies_inline =
    !std::is_same_v<SourceOrder, strided> && !std::is_same_v<Order, strided> &&
    (std::is_same_v<SourceOrder, Order> || (is_small_and_static<SourceExtents> && is_small_and_static<Extents>));

constexpr status check_pointers(const void* source, const void* destination) noexcept {
  if (source != nullptr && destination != nullptr) return {};
  return status(errc::null_pointer, "the data pointer is null").about(source == nullptr ? "source" : "destination");
}

/// Where the source keeps the element that the destination keeps at `position`.
template <class Source, class Destination>
constexpr index_t source_position(index_t position) noexcept {
  index_t offset = 0;
  for (int axis = 0; axis < Source::rank; ++axis) {
    offset += position / Destination().stride(axis) % Destination().size(axis) * Source().stride(axis);
  }
  return offset;
}

template <class Source, class Destination, index_t... Positions>
void copy_unrolled(const Source& source, const Destination& destination,
                   std::integer_sequence<index_t, Positions...> /*positions*/) noexcept {
  // Reading everything first lets the compiler use vector shuffles without proving that the two are apart.
  const typename Source::value_type values[] = {
      source.data()[std::integral_constant<index_t, source_position<Source, Destination>(Positions)>::value]...};
  std::memcpy(destination.data(), values, sizeof(values));
}

template <class Source, class Destination>
TENLAY_ALWAYS_INLINE status copy_inline(const Source& source, const Destination& destination) noexcept {
  static_assert(std::is_trivially_copyable_v<typename Source::value_type>, "tenlay: copy moves elements as bytes");
  checked bytes = sizeof(typename Source::value_type);
  TENLAY_UNROLL
  for (int axis = 0; axis < Source::rank; ++axis) {
    if (source.size(axis) < 0) return check_sizes(source.sizes()).about("source");
    TENLAY_TRY(check_size(axis, destination.size(axis), source.size(axis)).about("destination"));
    bytes *= source.size(axis);
  }
  if (bytes.overflowed()) return status(errc::overflow, "the byte count overflows").about("source");
  const auto size = static_cast<std::size_t>(bytes.value());
  if (size == 0) return {};
  if (source.data() == nullptr || destination.data() == nullptr)
    return check_pointers(source.data(), destination.data());

  constexpr bool same_order = std::is_same_v<typename Source::order_type, typename Destination::order_type>;
  if (intersect(range_of(source.data(), size), range_of(destination.data(), size))) {
    bool same_elements = source.data() == destination.data();
    for (int axis = 0; !same_order && axis < Source::rank; ++axis) {
      same_elements = same_elements && (source.size(axis) == 1 || source.stride(axis) == destination.stride(axis));
    }
    return same_elements ? status() : output_meets_input.about("destination");
  }
  if constexpr (same_order) {
#pragma GCC diagnostic push
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wrestrict"  // g++ cannot see that overlap was refused above.
#endif
    std::memcpy(destination.data(), source.data(), size);
#pragma GCC diagnostic pop
  } else if constexpr (Source().element_count() > 0) {
    copy_unrolled(source, destination, std::make_integer_sequence<index_t, Source().element_count()>());
  }
  return {};
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
