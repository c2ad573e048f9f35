#include "bench/lab/finding.hpp"

#include <algorithm>

namespace lab {

std::string shortened(const std::string& name) {
  constexpr std::size_t kept = 26;
  if (name.size() <= 2 * kept + 3) return name;
  const auto letter_at = [&](std::size_t at) {
    while (at > 0 && (static_cast<unsigned char>(name[at]) & 0xC0U) == 0x80) --at;
    return at;
  };
  return name.substr(0, letter_at(kept)) + "..." + name.substr(letter_at(name.size() - kept));
}

std::string aligned(const cells& rows, std::size_t texts) {
  std::vector<std::size_t> widths(rows[0].size());
  for (const auto& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i)
      widths[i] = std::max(widths[i], std::min<std::size_t>(row[i].size(), 60));
  }
  std::string text;
  for (const auto& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string gap(widths[i] - std::min(widths[i], row[i].size()), ' ');
      text += (i < texts ? row[i] + gap : gap + row[i]) + "  ";
    }
    text.replace(text.find_last_not_of(' ') + 1, std::string::npos, "\n");
  }
  return text;
}

std::string as_text(const finding& part) {
  return part.title + "\n" + (part.rows.empty() ? "" : aligned(part.rows, part.text_columns));
}

}  // namespace lab
