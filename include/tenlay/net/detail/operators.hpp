// How a runner treats the two forms of layer alike.
#pragma once

#include <new>
#include <type_traits>

#include "tenlay/net/schedule.hpp"

namespace tenlay::detail {

/// A layer that runs by itself. Its operator is a copy of it.
template <class Layer, class = void>
struct layer_traits {
  using operator_type = Layer;

  TENLAY_KEYED static constexpr result<std::size_t> storage_bytes(const Layer& /*settings*/) noexcept {
    return std::size_t{0};
  }
  template <bool InPlace>
  TENLAY_KEYED static status create(const Layer& settings, void* place, storage /*memory*/) noexcept {
    ::new (place) Layer(settings);
    return {};
  }
  TENLAY_KEYED static std::size_t scratch_bytes(const Layer& /*made*/, const net::call& /*with*/) noexcept { return 0; }
  TENLAY_KEYED static status run(const Layer& made, const net::call& with) noexcept { return made.run(with); }
  TENLAY_KEYED static std::string_view kernel_name(const Layer& /*made*/) noexcept { return {}; }
};

template <class Layer>
struct layer_traits<Layer, std::void_t<typename Layer::operator_type>> {
  using operator_type = typename Layer::operator_type;

  TENLAY_KEYED static result<std::size_t> storage_bytes(const Layer& settings) noexcept {
    return settings.storage_bytes();
  }
  template <bool InPlace>
  TENLAY_KEYED TENLAY_NOINLINE static status create(const Layer& settings, void* place,
                                                    [[maybe_unused]] storage memory) noexcept {
    result<operator_type> made = [&] {
      if constexpr (InPlace) {
        return settings.create_in_place();
      } else {
        return settings.create(memory);
      }
    }();
    if (made.ok()) ::new (place) operator_type(static_cast<operator_type&&>(*made));
    return made.status();
  }
  TENLAY_KEYED static std::size_t scratch_bytes(const operator_type& made, const net::call& with) noexcept {
    return Layer::scratch_bytes(made, with);
  }
  /// Out of line, so that a small core's stack holds one layer's views at a time.
  TENLAY_KEYED TENLAY_NOINLINE static status run(const operator_type& made, const net::call& with) noexcept {
    return Layer::run(made, with);
  }
  TENLAY_KEYED static std::string_view kernel_name(const operator_type& made) noexcept { return made.kernel_name(); }
};

/// A node's operator, in a runner's storage. A node with no layer has no kind.
struct created_operator {
  const net::layer_kind* kind;
  void* object;
};

template <class Layer>
struct layer_tag : layer_traits<Layer> {
  using layer_type = Layer;
};

}  // namespace tenlay::detail
