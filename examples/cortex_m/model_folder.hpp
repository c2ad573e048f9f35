// Reads a chain of int8 layers from a folder. docs/programs.md gives the format.
#pragma once

#include <algorithm>
#include <filesystem>
#include <optional>

#include "examples/support/input_files.hpp"
#include "examples/support/int8_model.hpp"
#include "examples/support/layer_folder.hpp"
#include "examples/support/text_file.hpp"

namespace support {

/// In row-major order.
template <class T>
std::vector<T> values_of(const tenlay::any_const_view& array, const std::string& name) {
  std::vector<T> values(static_cast<std::size_t>(array.element_count()));
  const tenlay::dims order = tenlay::contiguous_order(array.rank());
  must(tenlay::copy(
           array,
           must(tenlay::any_view::from_dim_order(values.data(), tenlay::dtype_of<T>, array.sizes(), order), name)),
       name);
  return values;
}

/// A pool is named as one, by its own folder or by the one above. Other layers are told apart by their weights' rank.
inline int8_layer read_layer(const std::filesystem::path& path) {
  layer_folder folder(path, read_text);
  for (const std::string name : {path.filename(), path.parent_path().filename()}) {
    if (std::filesystem::exists(path / "weights.npy")) break;
    if (name.find("avg_pool") != std::string::npos) return {layer_kind::avg_pool, {}, folder.pool_params()};
    if (name.find("max_pool") != std::string::npos) return {layer_kind::max_pool, {}, folder.pool_params()};
  }

  const tenlay::any_const_view weights = folder.array("weights");
  int8_layer layer{weights.rank() == 2 ? layer_kind::linear : layer_kind::conv};
  if (layer.kind == layer_kind::linear) {
    const tenlay::linear_params params = folder.linear_params();
    layer.conv.input_zero_point = params.input_zero_point;
    layer.conv.output_zero_point = params.output_zero_point;
    layer.conv.clamp = params.clamp;
    layer.weight_sizes = {weights.size(0), weights.size(1), 1, 1};
  } else {
    layer.conv = folder.conv_params();
    layer.weight_sizes = channels_second(weights, path / "weights.npy").sizes();
  }
  layer.weights = values_of<std::int8_t>(weights, path / "weights.npy");
  const auto words = [&](const std::string& name) {
    return values_of<std::int32_t>(folder.array(name), path / (name + ".npy"));
  };
  layer.bias = words("bias");
  layer.multipliers = words("multiplier");
  layer.shifts = words("shift");
  return layer;
}

/// One layer, if the folder has a params.txt; else its folders, in the order of their names.
/// @param inputs Gets the files of the model and of its layers.
inline int8_model read_model(const std::filesystem::path& folder, input_files& inputs) {
  const std::string input_path = folder / "input.npy";
  const tenlay::any_tensor input = read_array(input_path);
  int8_model model{folder.filename(),
                   channels_second(input.view(), input_path).sizes(),
                   values_of<std::int8_t>(input.view(), input_path),
                   {}};

  std::vector<std::filesystem::path> layers;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    if (entry.is_directory() && entry.path().filename().string()[0] != '.') layers.push_back(entry.path());
  }
  std::sort(layers.begin(), layers.end());
  if (layers.empty() || std::filesystem::exists(folder / "params.txt")) layers = {folder};
  inputs.add_folder(folder);
  for (const std::filesystem::path& layer : layers) {
    inputs.add_folder(layer);
    model.layers.push_back(read_layer(layer));
  }
  return model;
}

/// What the last layer must give, if the folder says.
inline std::optional<int8s> read_expected(const std::filesystem::path& folder) {
  for (const char* const name : {"logits.npy", "expected.npy"}) {
    const std::string path = folder / name;
    if (!std::filesystem::exists(path)) continue;
    const tenlay::any_tensor expected = read_array(path);
    return values_of<std::int8_t>(expected.view(), path);
  }
  return {};
}

}  // namespace support
