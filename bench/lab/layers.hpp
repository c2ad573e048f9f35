#pragma once

#include "bench/lab/model.hpp"
#include "bench/lab/network_file.hpp"
#include "bench/lab/values.hpp"

namespace lab {

/// Gives each line of a network file its layer and its weights. The model has no inputs yet, and is not simplified.
model with_layers(const network_file& file, value_source& values);

}  // namespace lab
