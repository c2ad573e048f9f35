// The arrays that a network needs: from a folder of .npy files, or seeded.
#pragma once

#include <tenlay/io/detail/array_source.hpp>

#include <map>
#include <random>
#include <string>

#include "support/input_files.hpp"

namespace lab {

/// Row-major.
tenlay::any_tensor make_tensor(tenlay::dtype type, const tenlay::dims& sizes);

class value_source final : public tenlay::detail::array_source {
 public:
  /// @param folder Empty for seeded values.
  /// @param inputs Gets each file that is read.
  value_source(const std::string& folder, support::input_files& inputs);

  /// Seeded, unless the folder has it.
  tenlay::any_tensor input(const std::string& name, tenlay::dtype type, const tenlay::dims& sizes);

  /// Seeded weights and scales are such that values keep their spread.
  tenlay::result<tenlay::any_const_view> find(tenlay::net::network& owner,
                                              const tenlay::detail::wanted_array& wanted) override;

  /// Whether `find` has made any values up.
  bool has_seeded() const { return has_seeded_; }

  bool has(const std::string& name) const override { return files_.count(name + ".npy") != 0; }
  tenlay::any_tensor read(const std::string& name, tenlay::dtype type, const tenlay::dims& sizes) const;

 private:
  int next_byte() { return static_cast<int>(random_() % 255) - 127; }
  tenlay::any_tensor seeded(const tenlay::detail::wanted_array& wanted);
  tenlay::any_tensor noise(tenlay::dtype type, const tenlay::dims& sizes);

  std::string folder_;
  support::input_files& inputs_;
  std::map<std::string, std::string> files_;  // Paths, by their names in lower case.
  std::mt19937 random_{1};
  bool has_seeded_ = false;
  double gain_ = 1;  // Brings sums over the last seeded weights back to the spread of their inputs.
};

}  // namespace lab
