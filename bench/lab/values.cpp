#include "bench/lab/values.hpp"

#include <tenlay/io.hpp>
#include <tenlay/ops/convert.hpp>

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "support/must.hpp"
#include "support/text.hpp"

namespace lab {

using support::must;
using tenlay::any_tensor;
using tenlay::dims;
using tenlay::dtype;

namespace {

template <class T, class Make>
void generate(any_tensor& tensor, Make make) {
  std::generate_n(static_cast<T*>(tensor.view().data()), tensor.view().element_count(), make);
}

}  // namespace

any_tensor make_tensor(dtype type, const dims& sizes) {
  return must(any_tensor::create(type, sizes, tenlay::contiguous_order(sizes.size())));
}

value_source::value_source(const std::string& folder, support::input_files& inputs) : folder_(folder), inputs_(inputs) {
  if (folder.empty()) return;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
    if (!files_.emplace(support::lower_case(entry.path().filename()), entry.path()).second)
      throw std::runtime_error(entry.path().string() + ": another file's name differs from this only in case");
  }
  if (error) throw std::runtime_error(folder + ": " + error.message());
}

any_tensor value_source::input(const std::string& name, dtype type, const dims& sizes) {
  return has(name) ? read(name, type, sizes) : noise(type, sizes);
}

any_tensor value_source::constant(const std::string& name, const dims& sizes) {
  return folder_.empty() ? noise(dtype::i8, sizes) : read(name, dtype::i8, sizes);
}

layer_weights value_source::weights(const std::string& name, const dims& sizes, double gain) {
  const dims channels{sizes[0]};
  layer_weights made{folder_.empty() ? noise(dtype::i8, sizes) : read(name + ".weights", dtype::i8, sizes),
                     make_tensor(dtype::f32, channels), make_tensor(dtype::i32, channels)};
  generate<std::int32_t>(made.bias, [] { return 0; });
  if (has(name + ".bias")) made.bias = read(name + ".bias", dtype::i32, channels);
  if (folder_.empty()) {
    constexpr double weight_spread = 73;  // Of uniform int8.
    const double depth = static_cast<double>(made.weights.view().stride(0));
    generate<float>(made.scales, [&] { return static_cast<float>(gain * std::sqrt(1.6 / depth) / weight_spread); });
  } else {
    made.scales = read(name + ".scales", dtype::f32, channels);
  }
  return made;
}

any_tensor value_source::read(const std::string& name, dtype type, const dims& sizes) const {
  if (!has(name)) throw std::runtime_error(folder_ + " has no file " + name + ".npy");
  const std::string& path = files_.at(name + ".npy");
  inputs_.add(path);
  const any_tensor stored = must(tenlay::read_npy(path.c_str()), path);
  const tenlay::any_const_view found = stored.view();
  // NumPy's own default is float64.
  const bool narrows = type == dtype::f32 && found.dtype() == dtype::f64;
  if ((found.dtype() != type && !narrows) || found.sizes() != sizes) {
    const auto described = [](dtype element, const dims& shape) {
      return std::string(tenlay::name_of(element)) + " of sizes " + tenlay::to_string(shape);
    };
    throw std::runtime_error(path + ": holds " + described(found.dtype(), found.sizes()) + ", and must hold " +
                             described(type, sizes));
  }
  any_tensor values = make_tensor(type, sizes);
  must(tenlay::convert(found, values), path);
  return values;
}

any_tensor value_source::noise(dtype type, const dims& sizes) {
  any_tensor values = make_tensor(type, sizes);
  const auto next = [&] { return static_cast<int>(random_() % 255) - 127; };
  if (type == dtype::f32) {
    generate<float>(values, [&] { return static_cast<float>(next()) / 64; });
  } else {
    generate<std::int8_t>(values, [&] { return static_cast<std::int8_t>(next()); });
  }
  return values;
}

}  // namespace lab
