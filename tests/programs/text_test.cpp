#include "examples/support/text.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/temp_folder.hpp"

using namespace testing;
using namespace std::string_literals;

namespace {

auto lines_of(const std::string& bytes) {
  return support::read_text_lines(temp_folder().write("a.txt", bytes).c_str());
}

std::string utf16(const std::u16string& text, bool little) {
  std::string bytes;
  for (const char16_t unit : text) {
    bytes += static_cast<char>(little ? unit & 0xFF : unit >> 8);
    bytes += static_cast<char>(little ? unit >> 8 : unit & 0xFF);
  }
  return bytes;
}

}  // namespace

TEST_CASE("a text file reads alike however it was saved") {
  const std::string last = "b \u00E9\u20AC\U0001F600";
  const std::u16string wide = u"a 1\r\n# note\r\n\r\nb \u00E9\u20AC\U0001F600\r\n";
  for (const std::string& bytes : {"a 1\n# note\n\n" + last + "\n", "a 1\r\n\"# a, b\"\t\r\n \t\r\n" + last,
                                   "\xEF\xBB\xBF"s + "a 1\r  # note\r\r" + last + "\r\r", utf16(wide, true),
                                   utf16(u"\uFEFF" + wide, true), utf16(u"\uFEFF" + wide, false)}) {
    const auto lines = must(lines_of(bytes));
    REQUIRE(lines.size() == 2);
    CHECK((lines[0].text == "a 1" && lines[0].number == 1));
    CHECK((lines[1].text == last && lines[1].number == 4));
  }
}

TEST_CASE("what is not a text file is refused") {
  CHECK_REFUSED(lines_of("ab\0cd"s), bad_format, "not a text file");
  CHECK_REFUSED(lines_of(std::string((16 << 20) + 1, 'a')), unsupported, "16 MiB");
}

TEST_CASE("a whole number is all digits") {
  using support::parse_integer;
  CHECK(must(parse_integer("+12")) == 12);
  CHECK(must(parse_integer("-12")) == -12);
  for (const char* const text : {"", "1.5", "12px", "+-1", "0x10"})
    CHECK_REFUSED(parse_integer(text), bad_format, "whole number");
  CHECK_REFUSED(parse_integer("99999999999999999999"), overflow, "too large");
}
