#include "bench/lab/values.hpp"

#include <tenlay/io.hpp>
#include <tenlay/ops/convert.hpp>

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

any_tensor converted(any_tensor values, dtype type) {
  if (values.view().dtype() == type) return values;
  any_tensor made = make_tensor(type, values.view().sizes());
  must(tenlay::convert(values, made));
  return made;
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

tenlay::result<tenlay::any_const_view> value_source::find(tenlay::net::network& owner,
                                                          const tenlay::detail::wanted_array& wanted) {
  return tenlay::any_const_view(
      must(owner.keep(folder_.empty() ? seeded(wanted) : read(wanted.name, wanted.type, wanted.sizes))));
}

any_tensor value_source::seeded(const tenlay::detail::wanted_array& wanted) {
  has_seeded_ = true;
  const std::string part = std::filesystem::path(wanted.name).extension();
  if (wanted.role == tenlay::detail::wanted_array::use::constant || (part != ".weights" && part != ".scales"))
    return noise(wanted.type, wanted.sizes);
  const bool are_integers = size_of(wanted.type) == 1;
  any_tensor values = make_tensor(are_integers ? wanted.type : dtype::f32, wanted.sizes);
  if (part == ".scales") {
    generate<float>(values, [&] { return static_cast<float>(wanted.neutral * gain_); });
    return converted(std::move(values), wanted.type);
  }
  // A byte of uint8 holds two weights, of a sixteenth of the spread.
  const double depth = static_cast<double>(values.view().stride(0)) / (wanted.type == dtype::u8 ? 128 : 1);
  gain_ = std::sqrt(1.6 / depth) / weight_spread;
  if (are_integers) return noise(wanted.type, wanted.sizes);
  generate<float>(values, [&] { return static_cast<float>(next_byte() * gain_); });
  return converted(std::move(values), wanted.type);
}

any_tensor value_source::read(const std::string& name, dtype type, const dims& sizes) const {
  if (!has(name)) throw std::runtime_error(folder_ + " has no file " + name + ".npy");
  const std::string& path = files_.at(name + ".npy");
  inputs_.add(path);
  const any_tensor stored = must(tenlay::read_npy(path.c_str()), path);
  const tenlay::any_const_view found = stored.view();
  // NumPy's own default is float64, and it has no bf16.
  const bool narrows =
      tenlay::detail::is_narrow_float(type) && (found.dtype() == dtype::f64 || found.dtype() == dtype::f32);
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
  const bool is_float = tenlay::detail::is_narrow_float(type);
  any_tensor values = make_tensor(is_float ? dtype::f32 : type, sizes);
  if (is_float) {
    generate<float>(values, [&] { return static_cast<float>(next_byte()) / 64; });
  } else if (size_of(type) == 1 && type != dtype::boolean) {
    generate<std::int8_t>(values, [&] { return static_cast<std::int8_t>(next_byte()); });
  } else {
    std::memset(values.view().data(), 0, static_cast<std::size_t>(values.view().element_count() * size_of(type)));
  }
  return converted(std::move(values), type);
}

}  // namespace lab
