// A network file, as lines of words. docs/network_files.md gives the format.
#pragma once

#include <string>
#include <vector>

namespace lab {

struct file_line {
  int number = 0;
  std::vector<std::string> words;  ///< At least one.
};

struct network_file {
  std::string source;  ///< A file's path or a built-in name.
  std::vector<file_line> lines;
};

/// A built-in network, or else a file.
network_file read_network_file(const std::string& source);

/// The file of a built-in network. Empty if there is none of this name.
std::string built_in_text(const std::string& name);

}  // namespace lab
