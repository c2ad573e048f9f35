#include <tenlay/io.hpp>
#include <tenlay/layout.hpp>

#include <string>

#include "tests/support/expect.hpp"
#include "tests/support/temp_folder.hpp"

using namespace tenlay;
using namespace testing;
using namespace std::string_literals;

namespace {

std::string npy_bytes(const std::string& header, const std::string& data, char version = 1) {
  std::string length{static_cast<char>(header.size() + 1), '\0'};
  if (version > 1) length += "\0\0"s;
  return "\x93NUMPY"s + version + '\0' + length + header + "\n" + data;
}

std::string header_of(const std::string& type, const std::string& sizes, const std::string& fortran = "False") {
  return "{'descr': " + type + ", 'fortran_order': " + fortran + ", 'shape': " + sizes + ", }";
}

result<npy_array> read_bytes(const std::string& bytes) { return read_npy(temp_folder().write("a.npy", bytes).c_str()); }

}  // namespace

TEST_CASE("the same array reads alike however it was saved") {
  const std::string little = "\1\0\2\0\3\0\4\0\5\0\6\1"s;
  for (const std::string& bytes : {
           npy_bytes(header_of("'<i2'", "(2, 3)"), little),
           npy_bytes(header_of("'<i2'", "(2, 3)"), little, 2),
           npy_bytes(header_of("'<i2'", "(2L, 3L)"), little + "a second array", 3),
           npy_bytes(R"({"shape":(2,3,),"fortran_order":False,"descr":"<i2"}   )", little),
           npy_bytes(header_of("'>i2'", "(2, 3)"), "\0\1\0\2\0\3\0\4\0\5\1\6"s),
           npy_bytes(header_of("'<i2'", "(2, 3)", "True"), "\1\0\4\0\2\0\5\0\3\0\6\1"s),
       }) {
    const npy_array array = must(read_bytes(bytes));
    const auto values = must(array.view().as<view<const std::int16_t, extents<2, 3>, strided>>());
    for (int i = 0; i < 6; ++i) CHECK(values(i / 3, i % 3) == (i == 5 ? 262 : i + 1));
    CHECK(array.view().has_dim_order());
  }
}

TEST_CASE("a .npy file may hold one number or none") {
  const npy_array scalar = must(read_bytes(npy_bytes(header_of("'|u1'", "()"), "\7")));
  CHECK(must(scalar.view().as<view<const std::uint8_t, extents<>>>())() == 7);
  const npy_array empty = must(read_bytes(npy_bytes(header_of("'<f8'", "(3, 0)"), "")));
  CHECK(empty.view().sizes() == dims{3, 0});
}

TEST_CASE("each part of a big-endian complex number is swapped on its own") {
  const npy_array array = must(read_bytes(npy_bytes(header_of("'>c8'", "(1,)"), "\x3F\x80\0\0\x40\0\0\0"s)));
  const auto* const parts = static_cast<const float*>(array.view().data());
  CHECK((parts[0] == 1 && parts[1] == 2));
}

TEST_CASE("a bad .npy file is refused with its cause") {
  const auto with_header = [](const std::string& header) { return read_bytes(npy_bytes(header, "12345678")); };
  CHECK_REFUSED(read_npy("no such file.npy"), io_error, "no such file");
  CHECK_REFUSED(read_npy(temp_folder().path().c_str()), io_error, "folder");
  CHECK_REFUSED(read_npy(nullptr), null_pointer, "path");
  CHECK_REFUSED(read_bytes(""), bad_format, "empty");
  CHECK_REFUSED(read_bytes("1,2,3\n"), bad_format, "not a .npy file");
  CHECK_REFUSED(read_bytes("PK\3\4 and so on"), bad_format, ".npz");
  CHECK_REFUSED(read_bytes(npy_bytes("{}", "", 4)), unsupported, "version");
  CHECK_REFUSED(read_bytes("\x93NUMPY\2\0\xFF\xFF\xFF\x7F"s), unsupported, "too long");
  CHECK_REFUSED(with_header(header_of("'|O'", "(1,)")), unsupported, "Python objects");
  CHECK_REFUSED(with_header(header_of("[('a', '<i4')]", "(1,)")), unsupported, "structured");
  CHECK_REFUSED(with_header(header_of("'<U2'", "(1,)")), unsupported, "text");
  CHECK_REFUSED(with_header(header_of("'<i4'", "(3,)")), bad_format,
                "fewer bytes than its shape needs (expected 12, got 8)");
  CHECK_REFUSED(with_header(header_of("'<i4'", "(1000000000000,)")), bad_format, "fewer bytes");
  CHECK_REFUSED(with_header(header_of("'<i4'", "(4294967296, 4294967297)")), overflow, "shape");
  CHECK_REFUSED(with_header(header_of("'<i4'", "(99999999999999999999,)")), overflow, "size");
  CHECK_REFUSED(with_header(header_of("'<i4'", "(-1,)")), bad_format, "negative");
  CHECK_REFUSED(with_header(header_of("'<i4'", "(1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1)")), unsupported, "too many axes");
  CHECK_REFUSED(with_header("{'descr': '<i4', 'shape': (1,)}"), bad_format, "lacks");
  CHECK_REFUSED(with_header("{'descr': '<i4' 'shape'"), bad_format, "dict");
}

TEST_CASE("a .npy file that is cut anywhere is refused") {
  const std::string whole = npy_bytes(header_of("'<i4'", "(2,)"), "12345678");
  REQUIRE(read_bytes(whole).ok());
  for (std::size_t size = 0; size < whole.size(); ++size)
    CHECK(read_bytes(whole.substr(0, size)).status().code() == errc::bad_format);
}
