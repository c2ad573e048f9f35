#pragma once

#include <string>

namespace bench {

/// ASCII letters only, so that UTF-8 stays whole.
inline std::string lower_case(std::string text) {
  for (char& letter : text) letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
  return text;
}

}  // namespace bench
