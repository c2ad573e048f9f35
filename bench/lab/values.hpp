// The arrays that a network needs: from a folder of .npy files, or seeded.
#pragma once

#include <tenlay/core/spec/lookup.hpp>
#include <tenlay/net/network.hpp>

#include <map>
#include <random>
#include <string>

#include "support/input_files.hpp"

namespace lab {

/// Row-major.
tenlay::any_tensor make_tensor(tenlay::dtype type, const tenlay::dims& sizes);

struct layer_weights {
  tenlay::any_const_view weights, bias, multipliers, shifts;
};

class value_source {
 public:
  /// @param folder Empty for seeded values.
  /// @param inputs Gets each file that is read.
  value_source(const std::string& folder, support::input_files& inputs);

  /// One whose views have sizes and no memory, so that a network can be checked before anything large is made.
  static value_source stand_ins(support::input_files& inputs);

  /// Seeded, unless the folder has it.
  tenlay::any_tensor input(const std::string& name, tenlay::dtype type, const tenlay::dims& sizes);

  /// The network keeps these.
  tenlay::any_const_view constant(tenlay::net::network& owner, const std::string& name, tenlay::dtype type,
                                  const tenlay::dims& sizes);
  /// Seeded weights are scaled so that values keep their spread.
  layer_weights weights(tenlay::net::network& owner, const std::string& name, const tenlay::dims& sizes,
                        double input_scale, double output_scale);

  /// The same in f32, with no factors.
  layer_weights float_weights(tenlay::net::network& owner, const std::string& name, const tenlay::dims& sizes);
  tenlay::byte_table table(const std::string& name);

  bool has(const std::string& name) const { return files_.count(name + ".npy") != 0; }
  tenlay::any_tensor read(const std::string& name, tenlay::dtype type, const tenlay::dims& sizes) const;

 private:
  tenlay::any_tensor noise(tenlay::dtype type, const tenlay::dims& sizes);

  std::string folder_;
  support::input_files& inputs_;
  std::map<std::string, std::string> files_;  // Paths, by their names in lower case.
  std::mt19937 random_{1};
  bool gives_stand_ins_ = false;
};

}  // namespace lab
