#include "bench/lab/values.hpp"

#include <tenlay/io.hpp>
#include <tenlay/ops/convert.hpp>
#include <tenlay/ops/factors.hpp>
#include <tenlay/ops/no_tensor.hpp>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <filesystem>

#include "support/must.hpp"
#include "support/text.hpp"

namespace lab {

using support::must;
using tenlay::any_tensor;
using tenlay::dims;
using tenlay::dtype;

namespace {

constexpr double weight_spread = 73;  // Of uniform int8.

template <class T, class Make>
void generate(any_tensor& tensor, Make make) {
  std::generate_n(static_cast<T*>(tensor.view().data()), tensor.view().element_count(), make);
}

tenlay::any_const_view stand_in(dtype type, const dims& sizes) {
  static const std::int32_t nowhere = 0;
  return must(tenlay::any_const_view::from_dim_order(&nowhere, type, sizes, tenlay::contiguous_order(sizes.size())),
              "its weights or its values");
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

value_source value_source::stand_ins(support::input_files& inputs) {
  value_source made("", inputs);
  made.gives_stand_ins_ = true;
  return made;
}

tenlay::any_const_view value_source::constant(tenlay::net::network& owner, const std::string& name, dtype type,
                                              const dims& sizes) {
  if (gives_stand_ins_) return stand_in(type, sizes);
  return must(owner.keep(folder_.empty() ? noise(type, sizes) : read(name, type, sizes)));
}

layer_weights value_source::weights(tenlay::net::network& owner, const std::string& name, const dims& sizes,
                                    double input_scale, double output_scale) {
  const dims channels{sizes[0]};
  const tenlay::any_const_view filters = constant(owner, name + ".weights", dtype::i8, sizes);
  if (gives_stand_ins_)
    return {filters, tenlay::no_bias, stand_in(dtype::i32, channels), stand_in(dtype::i32, channels)};
  any_tensor scales =
      folder_.empty() ? make_tensor(dtype::f32, channels) : read(name + ".scales", dtype::f32, channels);
  if (folder_.empty()) {
    const double depth = static_cast<double>(filters.stride(0));
    generate<float>(scales, [&] {
      return static_cast<float>(output_scale / input_scale * std::sqrt(1.6 / depth) / weight_spread);
    });
  }
  const tenlay::any_view multipliers = must(owner.keep(make_tensor(dtype::i32, channels)));
  const tenlay::any_view shifts = must(owner.keep(make_tensor(dtype::i32, channels)));
  must(tenlay::derive_fixed_point(input_scale, scales, output_scale, multipliers, shifts));
  return {filters, has(name + ".bias") ? constant(owner, name + ".bias", dtype::i32, channels) : tenlay::no_bias,
          multipliers, shifts};
}

layer_weights value_source::float_weights(tenlay::net::network& owner, const std::string& name, const dims& sizes) {
  const tenlay::any_const_view filters = constant(owner, name + ".weights", dtype::f32, sizes);
  if (folder_.empty() && !gives_stand_ins_) {
    const auto factor =
        static_cast<float>(std::sqrt(1.6 / static_cast<double>(filters.stride(0))) / (weight_spread / 64));
    auto* const values = static_cast<float*>(const_cast<void*>(filters.data()));
    std::transform(values, values + filters.element_count(), values, [&](float value) { return value * factor; });
  }
  return {
      filters, has(name + ".bias") ? constant(owner, name + ".bias", dtype::f32, {sizes[0]}) : tenlay::no_bias, {}, {}};
}

tenlay::byte_table value_source::table(const std::string& name) {
  const any_tensor values = folder_.empty() ? noise(dtype::i8, {256}) : read(name + ".table", dtype::i8, {256});
  tenlay::byte_table made;
  for (int i = 0; i < 256; ++i) made.entries[i ^ 128] = static_cast<const std::uint8_t*>(values.view().data())[i];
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
  } else if (size_of(type) == 1 && type != dtype::boolean) {
    generate<std::int8_t>(values, [&] { return static_cast<std::int8_t>(next()); });
  } else {
    std::memset(values.view().data(), 0, static_cast<std::size_t>(values.view().element_count() * size_of(type)));
  }
  return values;
}

}  // namespace lab
