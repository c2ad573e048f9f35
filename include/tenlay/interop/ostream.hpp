// One-line forms for logs and test frameworks.
#pragma once

#include <ostream>
#include <string>

#include "tenlay/core/status.hpp"
#include "tenlay/delegate/verdict.hpp"
#include "tenlay/layout/describe.hpp"
#include "tenlay/layout/detail/text.hpp"

namespace tenlay {

inline namespace TENLAY_ISA_KEY {

/// What `describe` or `format` writes. Of a view that is its dtype and layout, not its elements.
inline std::string to_string(const any_const_view& tensor) {
  return detail::formatted([&](char* buffer, std::size_t capacity) { return describe(tensor, buffer, capacity); });
}

inline std::string to_string(const status& outcome) { return detail::text_of(outcome); }
inline std::string to_string(const verdict& answer) {
  return detail::formatted([&](char* buffer, std::size_t capacity) { return answer.format(buffer, capacity); });
}

inline std::string to_string(const dims& numbers) { return detail::text_of(numbers); }

inline std::ostream& operator<<(std::ostream& out, const any_const_view& tensor) { return out << to_string(tensor); }
inline std::ostream& operator<<(std::ostream& out, const status& outcome) { return out << to_string(outcome); }
inline std::ostream& operator<<(std::ostream& out, const verdict& answer) { return out << to_string(answer); }
inline std::ostream& operator<<(std::ostream& out, const dims& numbers) { return out << to_string(numbers); }
inline std::ostream& operator<<(std::ostream& out, dtype type) { return out << name_of(type); }

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay
