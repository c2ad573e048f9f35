#pragma once

#include "tenlay/core/detail/text_writer.hpp"
#include "tenlay/layout/any_view.hpp"

namespace tenlay {
namespace detail {
inline namespace TENLAY_ISA_KEY {

constexpr void write_list(text_writer& out, const dims& numbers) noexcept {
  out << "[";
  for (int i = 0; i < numbers.size(); ++i) out << (i == 0 ? "" : ",") << numbers[i];
  out << (numbers.valid() ? "]" : ",...]");
}

}  // namespace TENLAY_ISA_KEY
}  // namespace detail

inline namespace TENLAY_ISA_KEY {

/// Writes one line, such as "f32[1,3,2,2] order [0,2,3,1] (channels-last) strides [12,1,6,3]", cut to fit and
/// terminated. It reads no element, so any view will do. @return The length of the whole line, as snprintf does.
constexpr std::size_t describe(const any_const_view& tensor, char* buffer, std::size_t capacity) noexcept {
  detail::text_writer out(buffer, capacity);
  out << name_of(tensor.dtype());
  detail::write_list(out, tensor.sizes());
  if (tensor.has_dim_order()) {
    const dims order = tensor.dim_order();
    detail::write_list(out << " order ", order);
    if (order == contiguous_order(tensor.rank())) {
      out << " (contiguous)";
    } else if (order == channels_last_order(tensor.rank())) {
      out << " (channels-last)";
    }
  } else {
    out << " no order,";
  }
  detail::write_list(out << " strides ", tensor.strides());
  return out.length();
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay
