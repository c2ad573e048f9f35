#include "bench/lab/network_file.hpp"

#include <tenlay/plan/options.hpp>

#include <algorithm>
#include <filesystem>
#include <sstream>

#include "support/text.hpp"
#include "support/text_file.hpp"

namespace lab {
namespace {

namespace plan = tenlay::plan;

using words = std::vector<std::string>;

/// Spaces around = and , join, and the quotes that a spreadsheet adds are dropped.
words words_of(const std::string& line) {
  std::string plain = support::lower_case(line.substr(0, line.find('#')));
  plain.erase(std::remove(plain.begin(), plain.end(), '"'), plain.end());
  words found;
  std::istringstream stream(plain);
  const auto joins = [](char letter) { return letter == '=' || letter == ','; };
  for (std::string word; stream >> word;) {
    if (found.empty() || !(joins(word.front()) || joins(found.back().back()))) found.emplace_back();
    found.back() += word;
  }
  return found;
}

void check_header(const words& parts) {
  if (parts.size() != 3 || parts[0] != "tenlay" || parts[1] != "network")
    throw std::runtime_error("a network file starts with the line 'tenlay network 1'");
  if (parts[2] != "1")
    throw std::runtime_error("this is format version " + parts[2] + ", and this program reads version 1");
}

std::string text_of(const std::string& source) {
  std::string built_in = built_in_text(support::lower_case(source));
  if (!built_in.empty()) return built_in;
  std::error_code unknown;
  if (!std::filesystem::exists(source, unknown) && !unknown)
    throw std::runtime_error(
        source + ": no such file, and the built-in networks are one_conv, ds_cnn, mobilenet_v2 and resnet18");
  return support::read_text(source);
}

}  // namespace

network_file read_network_file(const std::string& source) {
  network_file net;
  net.source = source;
  bool started = false;
  for (const support::text_line& line : support::lines_of(text_of(source), source)) {
    const words parts = words_of(line.text);
    if (parts.empty()) continue;
    try {
      if (net.lines.size() == plan::max_nodes)
        throw std::runtime_error("a network has at most " + std::to_string(plan::max_nodes) + " lines of operators");
      started ? net.lines.push_back({line.number, parts}) : check_header(parts);
    } catch (const std::runtime_error& error) {
      throw std::runtime_error(source + ":" + std::to_string(line.number) + ": " + error.what());
    }
    started = true;
  }
  if (!started)
    throw std::runtime_error(source + ": is empty, and a network file starts with the line 'tenlay network 1'");
  return net;
}

}  // namespace lab
