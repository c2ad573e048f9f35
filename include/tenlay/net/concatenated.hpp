#pragma once

#include <vector>

#include "tenlay/net/layers/elementwise.hpp"
#include "tenlay/net/layers/movement.hpp"
#include "tenlay/net/network.hpp"

namespace tenlay::net {
inline namespace TENLAY_ISA_KEY {

/// Adds a concatenation of any number of tensors. Each int8 one that has another scheme than `joined` gets a table
/// first, which rounds as LiteRT's uint8 concatenation does.
inline result<tensor> concatenated(network& model, std::string_view name, plan::list<tensor> parts, int axis,
                                   scheme joined) noexcept {
  return detail::guarding_heap([&]() -> result<tensor> {
    std::vector<tensor> ready;
    for (result<tensor> part : parts) {
      const scheme own = model.facts(*part).scheme;
      if (model.facts(*part).type == dtype::i8 && !(own == joined)) {
        using detail::in_float;
        TENLAY_TRY(detail::check_unary({own.scale, own.zero_point, joined.scale, joined.zero_point}));
        const double ratio = in_float(own.scale * in_float(detail::quotient(1.0, joined.scale)));
        const double zero = own.zero_point + 128;
        const byte_table table =
            detail::table_in_steps({1, own.zero_point, 1, joined.zero_point}, [&](std::int32_t steps) {
              return detail::nearest_step(in_float(in_float((steps + zero) * ratio) - in_float(zero * ratio)));
            });
        part = model.add(std::string(model.nodes()[part->node].name), lookup(table, unary_kind::requantize), {*part},
                         joined);
      }
      TENLAY_TRY(part.status());
      if (ready.size() == plan::max_inputs) {
        const result<tensor> so_far = model.add("", concatenate{axis}, detail::listed(ready), joined);
        TENLAY_TRY(so_far.status());
        ready = {*so_far};
      }
      ready.push_back(*part);
    }
    return model.add(name, concatenate{axis}, detail::listed(ready), joined);
  });
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::net
