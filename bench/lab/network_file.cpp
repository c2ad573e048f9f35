#include "bench/lab/network_file.hpp"

#include <algorithm>
#include <filesystem>
#include <sstream>

#include "bench/lab/operators.hpp"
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

network_line line_of(int number, const words& parts) {
  const int inputs = form_of(parts[0]).inputs;
  const bool is_named = parts[0] != "output";
  const auto first_setting = std::find_if(parts.begin() + 1, parts.end(),
                                          [](const std::string& word) { return word.find('=') != std::string::npos; });
  if (is_named && first_setting == parts.begin() + 1) throw std::runtime_error(parts[0] + " needs a name");
  network_line line{number,
                    parts[0],
                    is_named ? parts[1] : "",
                    {parts.begin() + (is_named ? 2 : 1), first_setting},
                    {first_setting, parts.end()}};
  if (inputs == any_number ? !line.inputs.empty() : static_cast<int>(line.inputs.size()) == inputs) return line;
  throw std::runtime_error(parts[0] + " takes " + (is_named ? "its own name and " : "") +
                           (inputs == any_number ? "1 or more" : std::to_string(inputs)) + " input(s), but has " +
                           std::to_string(line.inputs.size()));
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
      started ? net.lines.push_back(line_of(line.number, parts)) : check_header(parts);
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
