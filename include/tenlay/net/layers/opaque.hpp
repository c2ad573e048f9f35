#pragma once

#include "tenlay/net/schedule.hpp"

namespace tenlay::net {

/// Stands for an operator that tenlay cannot run, so that a network can be planned round it. Running it fails.
struct opaque {
  static constexpr std::string_view name = "opaque";
  static constexpr int input_count = any_count;

  TENLAY_KEYED result<plan::node> node(input_list /*inputs*/) const noexcept {
    return plan::custom("", {}, sizes, type, layout);
  }
  TENLAY_KEYED status run(const call& /*with*/) const noexcept { return reason; }

  status reason{errc::unsupported, "this operator is not supported"};
  dims sizes{};
  dtype type = dtype::i8;
  layout_need layout = layout_need::planar;
  char operator_name[64] = {};  ///< As its file has it, cut to fit.
};

}  // namespace tenlay::net
