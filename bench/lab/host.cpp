#include "bench/lab/host.hpp"

#include <reproc/run.h>

namespace lab {

std::string source_folder() { return TENLAY_SOURCE; }

bool exits_with_zero(const std::vector<std::string>& command, const std::string& folder, const std::string& log) {
  std::vector<const char*> arguments;
  arguments.reserve(command.size() + 1);
  for (const std::string& word : command) arguments.push_back(word.c_str());
  arguments.push_back(nullptr);
  reproc_options options{};
  options.working_directory = folder.c_str();
  options.redirect.in.type = REPROC_REDIRECT_DISCARD;
  options.redirect.out.type = REPROC_REDIRECT_DISCARD;
  options.redirect.err.path = log.c_str();
  return reproc_run(arguments.data(), options) == 0;
}

}  // namespace lab
