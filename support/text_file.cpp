#include "support/text_file.hpp"

#include <simdutf.h>

#include <cstring>

#include "support/text.hpp"

namespace support {

std::string read_text(const std::string& path) {
  std::string bytes = read_bytes(path);
  const simdutf::encoding_type mark = simdutf::BOM::check_bom(bytes.data(), bytes.size());
  if (mark != simdutf::UTF16_LE && mark != simdutf::UTF16_BE) return bytes;

  std::u16string units(bytes.size() / 2, u'\0');
  std::memcpy(units.data(), bytes.data(), 2 * units.size());
  std::string text(3 * units.size(), '\0');
  text.resize(mark == simdutf::UTF16_LE ? simdutf::convert_utf16le_to_utf8(units.data(), units.size(), text.data())
                                        : simdutf::convert_utf16be_to_utf8(units.data(), units.size(), text.data()));
  if (text.empty() || bytes.size() % 2 != 0) throw std::runtime_error(path + ": its UTF-16 is damaged or cut short");
  return text;
}

}  // namespace support
