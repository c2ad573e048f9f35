// One int8 layer as a folder of .npy files and a params.txt. docs/programs.md gives the format.
#pragma once

#include <tenlay/tenlay.hpp>

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <map>
#include <sstream>
#include <string>
#include <vector>

#include "support/must.hpp"
#include "support/text.hpp"

namespace support {

inline tenlay::any_tensor read_array(const std::string& path) { return must(tenlay::read_npy(path.c_str()), path); }

/// The files keep N,H,W,C or O,H,W,I sizes. Operators take the same bytes as N,C,H,W or O,I,H,W.
inline tenlay::any_const_view channels_second(const tenlay::any_const_view& stored, const std::string& name) {
  using any_layout = tenlay::view<const std::int8_t, tenlay::dextents<4>, tenlay::strided>;
  return tenlay::permute<0, 3, 1, 2>(must(stored.as<any_layout>(), name));
}

class layer_folder {
 public:
  /// @param read_params `read_text` in a program. The default serves tests on other CPUs, and takes only UTF-8.
  explicit layer_folder(std::filesystem::path folder, std::string (*read_params)(const std::string&) = read_bytes)
      : folder_(std::move(folder)) {
    for (const text_line& line : lines_of(read_params(params_path()), params_path())) read_setting(line);
  }

  /// Valid while this object lives.
  tenlay::any_const_view array(const std::string& name) {
    return arrays_.emplace_back(read_array(npy_path(name))).view();
  }

  tenlay::any_const_view image(const std::string& name) { return channels_second(array(name), npy_path(name)); }

  tenlay::conv2d_params conv_params() const {
    tenlay::conv2d_params params;
    params.stride = pair("stride");
    params.dilation = pair("dilation");
    params.padding = padding();
    params.groups = values("groups", 1)[0];
    params.input_zero_point = values("input_zero_point", 1)[0];
    params.output_zero_point = values("output_zero_point", 1)[0];
    params.clamp = clamp();
    return params;
  }
  tenlay::linear_params linear_params() const {
    return {values("input_zero_point", 1)[0], values("output_zero_point", 1)[0], clamp()};
  }
  tenlay::pool2d_params pool_params() const { return {pair("kernel"), pair("stride"), padding(), clamp()}; }

  tenlay::conv2d_s8 conv() {
    const tenlay::conv2d_params params = conv_params();
    return must(tenlay::conv2d_s8::create(image("weights"), array("bias"), scaling(), params), folder_);
  }

  tenlay::linear_s8 linear() {
    const tenlay::linear_params params = linear_params();
    return must(tenlay::linear_s8::create(array("weights"), array("bias"), scaling(), params), folder_);
  }

  tenlay::avg_pool2d_s8 avg_pool() const { return must(tenlay::avg_pool2d_s8::create(pool_params()), folder_); }
  tenlay::max_pool2d_s8 max_pool() const { return must(tenlay::max_pool2d_s8::create(pool_params()), folder_); }

 private:
  std::string params_path() const { return folder_ / "params.txt"; }
  std::string npy_path(const std::string& name) const { return folder_ / (name + ".npy"); }

  void read_setting(const text_line& line) {
    const std::string where = params_path() + ":" + std::to_string(line.number) + ": ";
    std::istringstream words(lower_case(line.text.substr(0, line.text.find('#'))));
    std::string name;
    words >> name;
    const std::vector<std::string> known = {"kernel", "stride",           "dilation",          "padding",
                                            "groups", "input_zero_point", "output_zero_point", "clamp"};
    if (std::count(known.begin(), known.end(), name) == 0)
      throw std::runtime_error(where + "unknown setting '" + name + "'");
    if (settings_.count(name) != 0) throw std::runtime_error(where + "'" + name + "' is set twice");
    std::vector<std::int32_t>& numbers = settings_[name];
    for (std::string word; words >> word;) numbers.push_back(number(word, where));
  }

  static std::int32_t number(const std::string& word, const std::string& where) {
    const std::int64_t value = must(parse_integer(word), where + "'" + word + "'");
    if (value < INT32_MIN || value > INT32_MAX) throw std::runtime_error(where + "'" + word + "': is too large");
    return static_cast<std::int32_t>(value);
  }

  const std::vector<std::int32_t>& values(const std::string& name, std::size_t count) const {
    const auto found = settings_.find(name);
    if (found != settings_.end() && found->second.size() == count) return found->second;
    throw std::runtime_error(params_path() + ": needs a line '" + name + "' with " + std::to_string(count) +
                             " number(s)");
  }

  tenlay::size2d pair(const std::string& name) const { return {values(name, 2)[0], values(name, 2)[1]}; }
  tenlay::int8_range clamp() const { return {values("clamp", 2)[0], values("clamp", 2)[1]}; }
  tenlay::padding2d padding() const {
    const std::vector<std::int32_t>& sides = values("padding", 4);
    return {sides[0], sides[1], sides[2], sides[3]};
  }
  tenlay::requantization scaling() {
    return tenlay::requantization::double_rounding(array("multiplier"), array("shift"));
  }

  std::filesystem::path folder_;
  std::map<std::string, std::vector<std::int32_t>> settings_;
  std::vector<tenlay::any_tensor> arrays_;
};

}  // namespace support
