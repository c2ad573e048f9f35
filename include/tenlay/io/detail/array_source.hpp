// Where the lines of a network find their arrays.
#pragma once

#include <string>

#include "tenlay/net/network.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

struct wanted_array {
  enum class use : std::uint8_t {
    constant,  // Read in each run.
    weights,   // Read only while the runner is created.
    scales,    // Likewise.
  };

  std::string name;
  use role;
  dtype type;
  dims sizes;
  double neutral = 1;  // Of scales: what keeps the spread of a layer's values, for a source that makes them up.
};

class array_source {
 public:
  virtual ~array_source() = default;

  virtual bool has(const std::string& name) const = 0;

  /// A row-major view, which `owner` may keep. A vector of scales may have one value for all.
  virtual result<any_const_view> find(net::network& owner, const wanted_array& wanted) = 0;
};

/// Its views have sizes and only a few zeros, so that a network can be checked before anything large is made.
class stand_in_arrays final : public array_source {
 public:
  bool has(const std::string& /*name*/) const override { return false; }

  result<any_const_view> find(net::network& /*owner*/, const wanted_array& wanted) override {
    static constexpr std::int32_t zeros[64] = {};
    const bool is_read = wanted.role == wanted_array::use::scales;
    return any_const_view::from_dim_order(zeros, wanted.type, is_read ? dims{1} : wanted.sizes,
                                          contiguous_order(wanted.sizes.size()));
  }
};

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
