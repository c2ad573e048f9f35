// What the reader and the writer share of ExecuTorch's bundled_program_schema.fbs.
#pragma once

#include "tenlay/io/program.hpp"

namespace tenlay::detail {

inline constexpr std::string_view bundle_identifier = "BP08";

/// A value's tag is one more than its kind's place here. A program's tags differ.
inline constexpr value_kind bundled_kinds[] = {value_kind::tensor, value_kind::integer, value_kind::boolean,
                                               value_kind::real};

/// Tensors are stored little-endian, and viewed where they lie.
inline constexpr status bundle_byte_order = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
                                                ? status()
                                                : status(errc::unsupported, "bundles need a little-endian CPU");

}  // namespace tenlay::detail
