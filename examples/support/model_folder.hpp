// Reads a chain of int8 layers from a folder. docs/programs.md gives the format.
#pragma once

#include <algorithm>
#include <filesystem>
#include <vector>

#include "examples/support/chain.hpp"
#include "examples/support/layer_folder.hpp"
#include "support/text_file.hpp"

namespace support {

/// A pool is named as one, by its own folder or by the one above. Other layers are told apart by their weights' rank.
inline void add_layer(chain& model, const std::filesystem::path& path) {
  layer_folder folder(path, read_text);
  for (const std::string name : {path.filename(), path.parent_path().filename()}) {
    if (std::filesystem::exists(path / "weights.npy")) break;
    if (name.find("avg_pool") != std::string::npos) return model.add(tenlay::net::avg_pool(folder.pool_params()));
    if (name.find("max_pool") != std::string::npos) return model.add(tenlay::net::max_pool(folder.pool_params()));
  }

  const tenlay::any_const_view weights = folder.array("weights");
  tenlay::dims sizes = weights.sizes();
  tenlay::conv2d_params params;
  if (weights.rank() == 2) {
    const tenlay::linear_params linear = folder.linear_params();
    params = {{1, 1}, {1, 1}, {}, 1, linear.input_zero_point, linear.output_zero_point, linear.clamp};
    sizes = {sizes[0], 1, 1, sizes[1]};
    model.flatten();
  } else {
    params = folder.conv_params();
  }
  const auto words = [&](const std::string& name) {
    const tenlay::any_const_view values = folder.array(name);
    return model.keep(values, {values.element_count()});
  };
  const tenlay::any_const_view filters = channels_second(model.keep(weights, sizes), path / "weights.npy");
  const tenlay::any_const_view bias = words("bias");
  const tenlay::any_const_view multipliers = words("multiplier");
  model.add(
      tenlay::net::conv(filters, bias, tenlay::requantization::double_rounding(multipliers, words("shift")), params));
}

/// The folder itself, if it has a params.txt; else its folders, in the order of their names.
inline std::vector<std::filesystem::path> layers_in(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> layers;
  std::error_code unreadable;  // Reading its input says so.
  for (const auto& entry : std::filesystem::directory_iterator(folder, unreadable)) {
    if (entry.is_directory() && entry.path().filename().string()[0] != '.') layers.push_back(entry.path());
  }
  std::sort(layers.begin(), layers.end());
  if (layers.empty() || std::filesystem::exists(folder / "params.txt")) layers = {folder};
  return layers;
}

inline chain read_model(const std::filesystem::path& folder, const std::vector<std::filesystem::path>& layers,
                        int limit_bits) {
  const std::string input_path = folder / "input.npy";
  const tenlay::any_tensor input = read_array(input_path);
  channels_second(input.view(), input_path);  // Checks that it is an int8 image.
  chain model(folder.filename(), input, limit_bits);
  for (const std::filesystem::path& layer : layers) add_layer(model, layer);
  model.finish();
  return model;
}

}  // namespace support
