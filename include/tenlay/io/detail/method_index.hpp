#pragma once

#include <map>
#include <string_view>

#include "tenlay/io/program.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

/// `program_info::find` for many look-ups. It points into the program.
class method_index {
 public:
  explicit method_index(const program_info& program) {
    for (const method_info& method : program.methods) by_name_.emplace(method.name, &method);
  }

  /// Null if there is none of this name.
  const method_info* find(std::string_view name) const noexcept {
    const auto found = by_name_.find(name);
    return found == by_name_.end() ? nullptr : found->second;
  }

 private:
  std::map<std::string_view, const method_info*> by_name_;
};

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
