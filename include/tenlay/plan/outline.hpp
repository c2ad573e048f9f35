// A model's operators as its file has them, without their data. It is what a toolchain decides on.
#pragma once

#include <string>
#include <vector>

#include "tenlay/core/any_spec.hpp"
#include "tenlay/delegate/vela_tflite/rules.hpp"

namespace tenlay::plan {

struct operation {
  std::string name;           ///< Of its first output.
  std::string operator_name;  ///< As the file or the layer has it.
  int origin;                 ///< Its place in the file.
  any_spec spec;
  std::vector<int> inputs, outputs;  ///< In `outline::tensors`. Constants are left out.
  vela_tflite::declared_sizes declared{};
};

/// An operation follows those that it reads.
struct outline {
  std::vector<tensor_spec> tensors;
  std::vector<operation> operations;
  std::vector<int> outputs;  ///< The tensors that the model returns.
  bool is_tflite = false;    ///< Whether the operators' names are TensorFlow Lite's.
};

}  // namespace tenlay::plan
