#include "support/text.hpp"
#include "tests/support/expect.hpp"

using namespace testing;
using namespace std::string_literals;

TEST_CASE("lines read alike however they were ended and spaced") {
  const std::string last = "b \u00E9\u20AC\U0001F600";
  for (const std::string& text : {"a 1\n# note\n\n" + last + "\n", "a\u00A0"s + "1\r\n\"# a, b\"\t\r\n \t\r\n" + last,
                                  "\uFEFFa 1\r \u00A0# note\r\u202F\r" + last + "\r\r"}) {
    const std::vector<support::text_line> lines = support::lines_of(text, "text");
    REQUIRE(lines.size() == 2);
    CHECK((lines[0].text == "a 1" && lines[0].number == 1));
    CHECK((lines[1].text == last && lines[1].number == 4));
  }
}

TEST_CASE("a whole number is all digits") {
  using support::parse_integer;
  CHECK(must(parse_integer("+12")) == 12);
  CHECK(must(parse_integer("-12")) == -12);
  for (const char* const text : {"", "1.5", "12px", "+-1", "0x10"})
    CHECK_REFUSED(parse_integer(text), bad_format, "whole number");
  CHECK_REFUSED(parse_integer("99999999999999999999"), overflow, "too large");
}
