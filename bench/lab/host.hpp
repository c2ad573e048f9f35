// What building firmware needs from outside the program. The Python package has its own form of these.
#pragma once

#include <string>
#include <vector>

namespace lab {

/// It has `include/`, and the firmware's own files where a clone does.
std::string source_folder();

/// Runs a program in a folder, with no input. Its errors go to the file `log`, and the rest of its output nowhere.
bool exits_with_zero(const std::vector<std::string>& command, const std::string& folder, const std::string& log);

}  // namespace lab
