// A layer is what a node of a network computes: a plain struct of settings and views. docs/networks.md lists what one
// has.
#pragma once

#include <string_view>

#include "tenlay/core/tensor_spec.hpp"
#include "tenlay/plan/schedule.hpp"

namespace tenlay::net {

/// Its address stands for a type of layer.
struct layer_kind {
  std::string_view name;
};

template <class Layer>
inline constexpr layer_kind kind_of{Layer::name};

/// Refers to a layer of any type, or to none.
class layer {
 public:
  TENLAY_KEYED constexpr layer() noexcept = default;

  /// It must outlive this.
  template <class Layer>
  TENLAY_KEYED constexpr explicit layer(const Layer* typed) noexcept : kind_(&kind_of<Layer>), settings_(typed) {}

  /// Null for none.
  TENLAY_KEYED constexpr const layer_kind* kind() const noexcept { return kind_; }

  /// Null if it is of another type.
  template <class Layer>
  TENLAY_KEYED const Layer* as() const noexcept {
    return kind_ == &kind_of<Layer> ? static_cast<const Layer*>(settings_) : nullptr;
  }

 private:
  const layer_kind* kind_ = nullptr;
  const void* settings_ = nullptr;
};

/// One for each node of a network.
using layer_list = plan::list<layer>;

/// The sizes and dtypes of what a layer reads.
using input_list = plan::list<plan::planned_tensor>;

/// What a layer's `spec` is given: its tensors, with their scales.
struct sides {
  const tensor_spec* inputs;
  int input_count;
  tensor_spec output;
};

/// As a layer's `input_count`: up to `plan::max_inputs`.
inline constexpr int any_count = -1;

}  // namespace tenlay::net

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

template <class Vector>
plan::list<typename Vector::value_type> listed(const Vector& values) noexcept {
  return {values.data(), static_cast<int>(values.size())};
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
