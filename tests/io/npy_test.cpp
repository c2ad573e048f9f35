#include <sys/resource.h>
#include <tenlay/io.hpp>
#include <tenlay/layout.hpp>

#include <csignal>
#include <string>

#include "tests/support/expect.hpp"
#include "tests/support/temp_folder.hpp"
#include "tests/support/test_tensor.hpp"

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

result<any_tensor> read_bytes(const std::string& bytes) {
  return read_npy(temp_folder().write("a.npy", bytes).c_str());
}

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
    const any_tensor array = must(read_bytes(bytes));
    const auto values = must(array.view().as<view<const std::int16_t, extents<2, 3>, strided>>());
    for (int i = 0; i < 6; ++i) CHECK(values(i / 3, i % 3) == (i == 5 ? 262 : i + 1));
    CHECK(array.view().has_dim_order());
  }
}

TEST_CASE("a .npy file may give its type by a letter or a name") {
  const dtype c_long = sizeof(long) == 8 ? dtype::i64 : dtype::i32;
  const std::pair<std::string, dtype> types[] = {
      {"?", dtype::boolean}, {"|?", dtype::boolean},  {"b", dtype::i8},      {"|b1", dtype::boolean},
      {"B", dtype::u8},      {"<h", dtype::i16},      {"H", dtype::u16},     {"=i", dtype::i32},
      {"I", dtype::u32},     {"l", c_long},           {"<q", dtype::i64},    {"Q", dtype::u64},
      {"e", dtype::f16},     {"<f", dtype::f32},      {"<d", dtype::f64},    {"F", dtype::c64},
      {"D", dtype::c128},    {"float32", dtype::f32}, {"float", dtype::f64}, {"uint8", dtype::u8}};
  for (const auto& [descr, type] : types) {
    CAPTURE(descr);
    const any_tensor array = must(read_bytes(npy_bytes(header_of("'" + descr + "'", "(1,)"), std::string(16, '\0'))));
    CHECK(array.view().dtype() == type);
  }
  const any_tensor swapped = must(read_bytes(npy_bytes(header_of("'>f'", "()"), "\x3F\x80\0\0"s)));
  CHECK(*static_cast<const float*>(swapped.view().data()) == 1);
  CHECK_REFUSED(read_bytes(npy_bytes(header_of("'g'", "()"), std::string(16, '\0'))), unsupported, "long doubles");
}

TEST_CASE("a .npy file may hold one number or none") {
  const any_tensor scalar = must(read_bytes(npy_bytes(header_of("'|u1'", "()"), "\7")));
  CHECK(must(scalar.view().as<view<const std::uint8_t, extents<>>>())() == 7);
  const any_tensor empty = must(read_bytes(npy_bytes(header_of("'<f8'", "(3, 0)"), "")));
  CHECK(empty.view().sizes() == dims{3, 0});
}

TEST_CASE("each part of a big-endian complex number is swapped on its own") {
  const any_tensor array = must(read_bytes(npy_bytes(header_of("'>c8'", "(1,)"), "\x3F\x80\0\0\x40\0\0\0"s)));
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

TEST_CASE("write_npy writes NumPy's own bytes") {
  const temp_folder folder;
  const std::string path = folder.path() + "/a.npy";
  const std::int16_t values[6] = {1, 2, 3, 4, 5, 6};
  const auto padded = [](const std::string& header) { return header + std::string(117 - header.size(), ' '); };
  const std::string data = "\1\0\2\0\3\0\4\0\5\0\6\0"s;
  must(write_npy(path.c_str(), make_view<contiguous<1>>(values, 6)));
  CHECK(contents_of(path) == npy_bytes(padded(header_of("'<i2'", "(6,)")), data));
  must(write_npy(path.c_str(), make_view<order<1, 0>>(values, 2, 3)));
  CHECK(contents_of(path) == npy_bytes(padded(header_of("'<i2'", "(2, 3)", "True")), data));
}

TEST_CASE("any view survives a trip through a .npy file") {
  random_source random(26);
  const temp_folder folder;
  const std::string path = folder.path() + "/a.npy";
  for (const shape& sizes : {shape{}, shape{0, 3}, shape{5}, shape{3, 1, 4, 2}, shape{2, 270000}, shape{700, 400}}) {
    for (const dtype type : {dtype::u8, dtype::f16, dtype::c128}) {
      const test_tensor saved(type, random_layout(random, sizes, true));
      saved.fill_with_noise(random);
      must(write_npy(path.c_str(), saved));
      const test_tensor loaded(type, dense(sizes));
      must(copy(must(read_npy(path.c_str())), loaded));
      CHECK((loaded.values<std::uint8_t>() == saved.values<std::uint8_t>()));
    }
  }
}

TEST_CASE("a write that fails leaves the old file, and nothing else") {
  const temp_folder folder;
  const std::string path = folder.write("a.npy", "old");
  const test_tensor values(dtype::f32, dense({5000}));
  CHECK_REFUSED(write_npy(path.c_str(), test_tensor(dtype::bf16, dense({2}))), unsupported, "bf16");
  CHECK_REFUSED(write_npy(path.c_str(), {}), null_pointer, "null");
  CHECK_REFUSED(write_npy((folder.path() + "/missing/a.npy").c_str(), values), io_error, "no such file or folder");
  CHECK_REFUSED(write_npy(folder.path().c_str(), values), io_error, "folder");

  // A limit on the size of files stands in for a full disk.
  rlimit usual{};
  REQUIRE(getrlimit(RLIMIT_FSIZE, &usual) == 0);
  const rlimit small{1000, usual.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  REQUIRE(setrlimit(RLIMIT_FSIZE, &small) == 0);
  const status cut_short = write_npy(path.c_str(), values);
  setrlimit(RLIMIT_FSIZE, &usual);
  std::signal(SIGXFSZ, handler);
  CHECK_REFUSED(cut_short, io_error, "size limit");
  CHECK(contents_of(path) == "old");
  CHECK(std::distance(std::filesystem::directory_iterator(folder.path()), {}) == 1);
}
