// Text files in any encoding that the programs take. Needs the library program_support.
#pragma once

#include <string>

namespace support {

/// Gives UTF-8. The file may also be UTF-16 with a byte-order mark. An error that it throws names the file.
std::string read_text(const std::string& path);

}  // namespace support
