#pragma once

#include <tenlay/io/detail/array_source.hpp>

#include "bench/lab/model.hpp"
#include "bench/lab/network_file.hpp"

namespace lab {

/// Gives each line of a network file its layer and its weights. The model has no inputs yet, and is not simplified.
model with_layers(const network_file& file, tenlay::detail::array_source& arrays);

}  // namespace lab
