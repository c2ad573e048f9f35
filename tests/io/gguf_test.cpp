#include <tenlay/io/gguf.hpp>
#include <tenlay/ops/embedding.hpp>

#include "tests/support/expect.hpp"
#include "tests/support/floats.hpp"
#include "tests/support/made_gguf.hpp"

using namespace tenlay;
using namespace testing;

namespace {

status gguf_outcome(const std::string& bytes) {
  const test_tensor fenced = test_tensor::vector(std::vector<std::uint8_t>(bytes.begin(), bytes.end()));
  return read_gguf(fenced.view().data(), bytes.size()).status();
}

}  // namespace

TEST_CASE("a GGUF file gives its metadata") {
  const std::string bytes = gguf::sampler().bytes();
  const gguf_file file = must(read_gguf(bytes.data(), bytes.size()));
  CHECK((file.metadata.size() == 6 && file.find_value("absent") == nullptr));
  CHECK((must(file.find_value("count")->as_integer()) == 7 && must(file.find_value("signed")->as_integer()) == -2));
  CHECK((must(file.find_value("real")->as_real()) == 0.5 && must(file.find_value("count")->as_real()) == 7));
  CHECK((must(file.find_value("name")->as_text()) == "tiny"));
  const std::vector<gguf_value> lists = must(file.find_value("lists")->as_array());
  CHECK((must(must(lists.at(0).as_array()).at(1).as_text()) == "bc"));
  CHECK(must(must(lists.at(1).as_array()).at(0).as_integer()) == 'x');
  CHECK_REFUSED(file.find_value("real")->as_integer(), dtype_mismatch, "is no integer");
  CHECK_REFUSED(file.find_value("count")->as_text(), dtype_mismatch, "is no text");
  CHECK_REFUSED(file.find_value("huge")->as_integer(), overflow, "int64");
}

TEST_CASE("a GGUF file gives each tensor as views of its own bytes, at any alignment") {
  for (const std::uint32_t alignment : {32U, 8U, 96U}) {
    gguf::file made = gguf::sampler();
    if (alignment != 32) made.values["general.alignment"] = gguf::integer(alignment);
    const std::string bytes = made.bytes(alignment);
    const gguf_file file = must(read_gguf(bytes.data(), bytes.size()));
    for (const auto& [name, wanted] : made.tensors) {
      const gguf_tensor& found = *file.find_tensor(name);
      CHECK((found.sizes == dims{3, 64} && found.data == bytes.data() + bytes.find(wanted.bytes)));
      const test_tensor ids = test_tensor::vector(int32s{0, 1, 2});
      const test_tensor rows(dtype::f32, dense({3, 64}));
      must(found.is_quantized() ? embed(must(found.as_quantized()), ids, rows)
                                : embed(must(found.as_view()), ids, rows));
      std::vector<bounded> values;
      for (const double value : wanted.values) values.push_back({value, wanted.type == gguf::q4_1 ? 0x1p-22 : 0});
      CHECK(first_miss(rows, values) == no_miss);
    }
  }
}

TEST_CASE("a GGUF type that cannot be computed is refused by name, and the other tensors serve") {
  gguf::file made = gguf::sampler();
  made.tensors["k"] = {gguf::q6_k, {1, 256}, std::string(210, 1)};
  made.tensors["new"] = {999, {1}, "x"};
  const std::string bytes = made.bytes();
  const gguf_file file = must(read_gguf(bytes.data(), bytes.size()));
  CHECK_REFUSED(file.find_tensor("k")->as_quantized(), unsupported, "Q6_K");
  CHECK_REFUSED(file.find_tensor("k")->as_view(), unsupported, "Q6_K");
  CHECK_REFUSED(file.find_tensor("new")->as_view(), unsupported, "an unknown type");
  CHECK_REFUSED(file.find_tensor("2")->as_view(), dtype_mismatch, "Q4_0: is quantized");
  CHECK(file.find_tensor("2")->as_quantized().ok());
}

TEST_CASE("a damaged GGUF file is refused, wherever it is cut") {
  const std::string whole = gguf::sampler().bytes();
  for (std::size_t size = 0; size < whole.size(); size += size < 500 ? 1 : 37)
    REQUIRE(gguf_outcome(whole.substr(0, size)).code() == errc::bad_format);
  const auto patched = [&](std::size_t place, const std::string& part) {
    return gguf_outcome(std::string(whole).replace(place, part.size(), part));
  };
  CHECK_REFUSED(patched(0, "GGML"), bad_format, "no GGUF file");
  CHECK_REFUSED(patched(4, gguf::raw(1U)), unsupported, "version");
  CHECK_REFUSED(patched(4, gguf::raw(3U << 24U)), unsupported, "big-endian");
  for (const std::size_t count : {8U, 16U, 24U})
    CHECK(patched(count, gguf::raw(UINT64_MAX)).code() == errc::bad_format);
  CHECK_REFUSED(patched(whole.find("real"), "name"), bad_format, "two have the same name");
  CHECK_REFUSED(patched(whole.find(gguf::counted("8") + gguf::raw(2U)) + 33, gguf::raw<std::uint64_t>(32)), bad_format,
                "overlap");

  const auto with_tensor = [](const std::vector<std::int64_t>& sizes) {
    return gguf_outcome(gguf::file{{}, {{"t", {gguf::q4_0, sizes}}}}.bytes());
  };
  CHECK_REFUSED(with_tensor({1, 33}), bad_format, "whole blocks");
  CHECK_REFUSED(with_tensor({1, 1, 1, 1, 32}), bad_format, "more than 4 axes");
  CHECK_REFUSED(with_tensor({-1, 32}), bad_format, "a tensor");
  CHECK_REFUSED(with_tensor({INT64_C(1) << 40, INT64_C(1) << 40}), bad_format, "out of range");

  const auto with_value = [](const std::string& name, const std::string& value) {
    return gguf_outcome(gguf::file{{{name, value}}, {}}.bytes());
  };
  CHECK_REFUSED(with_value("general.alignment", gguf::integer(0)), bad_format, "general.alignment");
  CHECK_REFUSED(with_value("v", gguf::raw(13U)), bad_format, "unknown type");
  std::string nested = gguf::raw(9U);
  for (int i = 0; i < 1000; ++i) nested += gguf::raw(9U) + gguf::raw<std::uint64_t>(1);
  CHECK_REFUSED(with_value("v", nested), unsupported, "nested too deep");
}
