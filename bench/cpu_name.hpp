#pragma once

#include <algorithm>
#include <fstream>
#include <map>
#include <string>

namespace bench {

inline std::string cpu_name() {
  std::ifstream info("/proc/cpuinfo");
  std::map<std::string, std::string> fields;
  for (std::string line; std::getline(info, line) && line.find(':') != std::string::npos;) {
    fields[line.substr(0, line.find('\t'))] = line.substr(std::min(line.find(':') + 2, line.size()));
  }
  if (fields.count("model name") == 0) return "an unnamed CPU";
  return fields["model name"] + " (family " + fields["cpu family"] + ", model " + fields["model"] + ")";
}

}  // namespace bench
