// Reads a model from a file of either format.
#pragma once

#include "bench/lab/model.hpp"
#include "bench/lab/options.hpp"
#include "bench/lab/values.hpp"
#include "support/input_files.hpp"

namespace lab {

/// One with no inputs yet.
model read_model(const options& given, value_source& values, support::input_files& files);
void add_inputs(model& subject, const options& given, value_source& values, support::input_files& files);

/// Both of those. @param files Gets each file that is read.
model load_model(const options& given, support::input_files& files);

}  // namespace lab
