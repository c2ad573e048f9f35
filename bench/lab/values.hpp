// The arrays that a network needs: from a folder of .npy files, or seeded.
#pragma once

#include <tenlay/tensor.hpp>

#include <map>
#include <random>
#include <string>

#include "support/input_files.hpp"

namespace lab {

/// Row-major.
tenlay::any_tensor make_tensor(tenlay::dtype type, const tenlay::dims& sizes);

struct layer_weights {
  tenlay::any_tensor weights, scales, bias;
};

class value_source {
 public:
  /// @param folder Empty for seeded values.
  /// @param inputs Gets each file that is read.
  value_source(const std::string& folder, support::input_files& inputs);

  /// Seeded, unless the folder has it.
  tenlay::any_tensor input(const std::string& name, tenlay::dtype type, const tenlay::dims& sizes);
  tenlay::any_tensor constant(const std::string& name, const tenlay::dims& sizes);
  /// @param gain The output's scale over the input's. Seeded weights are scaled so that values keep their spread.
  layer_weights weights(const std::string& name, const tenlay::dims& sizes, double gain);

  bool has(const std::string& name) const { return files_.count(name + ".npy") != 0; }
  tenlay::any_tensor read(const std::string& name, tenlay::dtype type, const tenlay::dims& sizes) const;

 private:
  tenlay::any_tensor noise(tenlay::dtype type, const tenlay::dims& sizes);

  std::string folder_;
  support::input_files& inputs_;
  std::map<std::string, std::string> files_;  // Paths, by their names in lower case.
  std::mt19937 random_{1};
};

}  // namespace lab
