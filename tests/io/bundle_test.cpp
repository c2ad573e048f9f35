#include <tenlay/io.hpp>

#include <algorithm>
#include <cstring>
#include <numeric>

#include "tests/support/expect.hpp"
#include "tests/support/made_program.hpp"
#include "tests/support/temp_folder.hpp"
#include "tests/support/test_tensor.hpp"

using namespace tenlay;
using namespace testing;

namespace {

struct usual_case {
  usual_case() {
    std::iota(std::begin(pixels), std::end(pixels), 0.0F);
    std::iota(std::begin(words), std::end(words), std::int16_t{0});
  }

  std::vector<test_suite> suites() const { return {{"forward", {{{image, sequence, -7, true, 0.5}, {image}}}}}; }

  /// Both sources of the program must give the same answer, and the same file.
  std::string write(const std::vector<test_suite>& given) const {
    std::string from_file = write_bundle(path.c_str(), folder.write("program", program).c_str(), given).text();
    const std::string bytes = contents_of(path);
    CHECK(write_bundle(path.c_str(), program.data(), program.size(), given).text() == from_file);
    CHECK((contents_of(path) == bytes));
    return from_file;
  }

  temp_folder folder;
  std::string path = folder.write("bundle", "old");
  std::string program = made_program({usual_method()});
  float pixels[24] = {};
  std::int16_t words[15] = {};
  any_const_view image = make_view<nchw>(pixels, 1, 3, 2, 2);
  any_const_view sequence = make_view<contiguous<2>>(words, 2, 3);
};

}  // namespace

TEST_CASE("a bundle holds its program, its scalars, and its tensors in the declared order") {
  const usual_case given;
  REQUIRE(given.write(given.suites()) == "ok");
  const bundle read = must(read_bundle(given.path.c_str()));
  CHECK(std::string(static_cast<const char*>(read.program_data), read.program_bytes) == given.program);
  CHECK(reinterpret_cast<std::uintptr_t>(read.program_data) % 32 == 0);
  const test_case& stored = read.suites.at(0).cases.at(0);
  for (const test_value& image : {stored.inputs.at(0), stored.expected_outputs.at(0)}) {
    CHECK((image.tensor.sizes() == dims{1, 3, 2, 2} && image.tensor.dim_order() == dims{0, 2, 3, 1}));
    CHECK(stored_values<float>(image.tensor) == std::vector<float>{0, 4, 8, 1, 5, 9, 2, 6, 10, 3, 7, 11});
    CHECK(reinterpret_cast<std::uintptr_t>(image.tensor.data()) % 16 == 0);
  }
  CHECK(stored_values<std::int16_t>(stored.inputs.at(1).tensor) == std::vector<std::int16_t>{0, 3, 1, 4, 2, 5});
  CHECK((stored.inputs.at(2).integer == -7 && stored.inputs.at(3).kind == value_kind::boolean &&
         stored.inputs.at(4).real == 0.5));
  CHECK(check_suites(read.program, read.suites).ok());
}

TEST_CASE("a bundle that could not be read does not pass the check") {
  const result<bundle> failed = read_bundle("", 0);
  REQUIRE(!failed.ok());
  CHECK(check_suites(failed->program, failed->suites).cause.code() == errc::invalid_argument);
}

TEST_CASE("a bundle stores only a view's own elements") {
  usual_case given;
  const auto stored_from = [&](int offset, const dims& strides) {
    given.image = must(any_const_view::from_strides(given.pixels + offset, dtype::f32, {1, 3, 2, 2}, strides));
    REQUIRE(given.write(given.suites()) == "ok");
    const bundle read = must(read_bundle(given.path.c_str()));
    return stored_values<float>(read.suites[0].cases[0].inputs[0].tensor);
  };
  CHECK(stored_from(5, {12, 1, 6, 3}) == floats{5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16});  // Channels-last, offset.
  CHECK(stored_from(0, {0, 4, 1, 2}) == floats{0, 4, 8, 2, 6, 10, 1, 5, 9, 3, 7, 11});        // Permuted.
  CHECK(stored_from(1, {0, 8, 4, 2}) == floats{1, 9, 17, 3, 11, 19, 5, 13, 21, 7, 15, 23});   // Gapped.
  CHECK(stored_from(2, {0, -1, 0, 0}) == floats{2, 1, 0, 2, 1, 0, 2, 1, 0, 2, 1, 0});         // Reversed and broadcast.
}

TEST_CASE("bundles keep any dtype, rank and order, in suites sorted by name") {
  random_source random(2);
  usual_case given;
  for (int trial = 0; trial < 60; ++trial) {
    shape sizes(random.below(6));
    for (auto& size : sizes) size = trial == 0 ? 2 : random.between(trial % 9 == 0 ? 0 : 1, 5);
    if (trial == 1) sizes = {3, 700, 500};  // More than one piece.
    const test_tensor x(random.pick({dtype::u8, dtype::bf16, dtype::i32, dtype::c128}), random_layout(random, sizes));
    x.fill_with_noise(random);
    const dims order = shuffled_axes(random, x.view().rank());
    const slot_info slot = tensor_slot(x.view().dtype(), x.view().sizes(), order);
    given.program = made_program({{"b", {slot}, {slot}, {}, {}, {}}, {"a", {}, {slot}, {}, {}, {}}});
    REQUIRE(given.write({{"b", {{{x.view()}, {}}, {{x.view()}, {x.view()}}}}, {"a", {test_case{}}}}) == "ok");

    const bundle read = must(read_bundle(given.path.c_str()));
    REQUIRE((read.suites.at(0).method == "a" && read.suites.at(1).cases.at(0).expected_outputs.empty()));
    const any_const_view stored = read.suites[1].cases.at(1).expected_outputs.at(0).tensor;
    REQUIRE((stored.dim_order() == order && must(verify(stored, x, {0, 0})).matches()));
  }
}

TEST_CASE("a bad case is named by its method, its number and its slot, and nothing is written") {
  usual_case given;
  const auto error_of = [&](auto change) {
    std::vector<test_suite> suites = given.suites();
    change(suites[0].cases.emplace_back(test_case(suites[0].cases[0])));
    const std::string text = given.write(suites);
    CHECK(contents_of(given.path) == "old");
    return text.rfind("method 'forward', case 1", 0) == 0 ? text.substr(24) : text;
  };
  const auto with_input = [&](std::size_t slot, const test_value& value) {
    return error_of([&](test_case& next) { next.inputs[slot] = value; });
  };
  CHECK(error_of([](test_case& next) { next.inputs.pop_back(); }) == ": wrong number of inputs (expected 5, got 4)");
  CHECK(error_of([&](test_case& next) { next.expected_outputs.emplace_back(given.image); }) ==
        ": needs an expected value for every output, or for none (expected 1, got 2)");
  CHECK(error_of([](test_case& next) { next.expected_outputs[0] = 1; }) == ", expected output 0: must be a tensor");
  CHECK(with_input(0, given.sequence) == ", input 0: wrong dtype (expected f32, got i16)");
  CHECK(with_input(0, make_view<contiguous<1>>(given.pixels, 12)) == ", input 0: wrong rank (expected 4, got 1)");
  CHECK(with_input(0, make_view<nchw>(given.pixels, 1, 2, 2, 3)) ==
        ", input 0: wrong size (axis 1, expected 3, got 2)");
  CHECK(with_input(1, make_view<contiguous<2>>(given.words, 5, 3)) ==
        ", input 1: a size is over its upper bound (axis 0, expected 4, got 5)");
  CHECK(with_input(2, given.image) == ", input 2: must be an int");
  CHECK(with_input(2, 8) == ", input 2: must be the value that the program was exported with (expected -7, got 8)");
  CHECK(with_input(3, 1) == ", input 3: must be a bool");
  CHECK(with_input(4, 0.51) == ", input 4: must be the value that the program was exported with");
  CHECK(given.write({{"backward", {}}}) == "method 'backward': the program has no such method");
  CHECK(given.write({{"forward", {}}, {"forward", {}}}).rfind("method 'forward': has two suites", 0) == 0);

  const auto wide = must(broadcast(must(slice(must(flatten(given.image)), 0, 0, 1)), {1 << 29}));
  given.program = made_program({{"m", {tensor_slot(dtype::f32, {1 << 29}, {0})}, {}, {}, {}, {}},
                                {"n", {tensor_slot(dtype::i16, {2, 3}, {})}, {}, {}, {}, {}}});
  CHECK(given.write({{"m", {{{wide}, {}}}}}) == "the bundle: a bundle must be under 2 GiB");
  CHECK(given.write({{"n", {{{given.sequence}, {}}}}}) ==
        "method 'n', case 0, input 0: the program declares no dim order here, so export it again");
  given.program.resize(40);
  CHECK(given.write({}) == "the program: it is cut short, or an offset points outside it");
  CHECK((contents_of(given.path) == "old" &&
         std::distance(std::filesystem::directory_iterator(given.folder.path()), {}) == 2));
}

TEST_CASE("a bundle reads back however much it describes") {
  usual_case given;
  const std::size_t values = (std::size_t{80} << 20U) / sizeof(test_value);
  const std::vector<slot_info> flags(100, scalar_slot(value_kind::boolean, 1));
  given.program = made_program({{"m", flags, {}, {}, {}, {}}});
  const test_case one{std::vector<test_value>(flags.size(), true), {}};
  const std::vector<test_suite> suites{{"m", std::vector<test_case>(values / flags.size(), one)}};
  REQUIRE(write_bundle(given.path.c_str(), given.program.data(), given.program.size(), suites).ok());
  const bundle read = must(read_bundle(given.path.c_str()));
  CHECK(read.suites.at(0).cases.size() == suites[0].cases.size());
  CHECK(read.suites[0].cases.back().inputs.at(99).integer == 1);
}

TEST_CASE("a small bundle cannot claim much memory by referring to one case again and again") {
  detail::flat_writer out(detail::bundle_identifier);
  const auto suite = out.table(out.references(out.table(0, {2, 0})[1], 1)[0], {0, 0});
  out.string(suite[0], "m");
  constexpr std::size_t repeats = 2000;
  const auto cases = out.references(suite[1], repeats);
  const auto sides = out.table(cases[0], {0, 0});
  const auto inputs = out.references(sides[0], repeats);
  for (std::size_t i = 0; i < repeats; ++i) out.table(out.table(inputs[i], {3, 0})[1], {1});
  out.references(sides[1], 0);
  std::string bytes = out.bytes();
  for (std::size_t i = 0; i < repeats; ++i) {
    const auto distance = static_cast<std::uint32_t>(sides.first - 4 - cases[i]);
    std::memcpy(bytes.data() + cases[i], &distance, sizeof(distance));
  }
  CHECK_REFUSED(read_bundle(bytes.data(), bytes.size()), unsupported, "refers to the same parts too often");
}

TEST_CASE("tens of thousands of suites are checked and sorted") {
  usual_case given;
  std::vector<method_info> methods(50000);
  std::vector<test_suite> suites(methods.size());
  for (std::size_t i = 0; i < methods.size(); ++i) suites[i].method = methods[i].name = std::to_string(199999 - i);
  given.program = made_program(methods);
  REQUIRE(write_bundle(given.path.c_str(), given.program.data(), given.program.size(), suites).ok());
  const bundle read = must(read_bundle(given.path.c_str()));
  CHECK(std::equal(suites.rbegin(), suites.rend(), read.suites.begin(), read.suites.end(),
                   [](const test_suite& one, const test_suite& other) { return one.method == other.method; }));
}

TEST_CASE("an empty tensor with huge sizes reads back, or is not written") {
  usual_case given;
  constexpr std::int64_t huge = INT32_MAX;
  for (const dims& sizes : {dims{0, huge, huge, huge}, dims{huge, huge, huge, 0}, dims{0, huge, 1, 1}}) {
    const auto empty = any_const_view::from_strides(given.pixels, dtype::f32, sizes, {0, 0, 0, 0});
    given.program = made_program({{"m", {tensor_slot(dtype::f32, sizes, {0, 2, 3, 1})}, {}, {}, {}, {}}});
    const std::string array = given.folder.write("array", "old");
    given.folder.write("bundle", "old");
    const bool bundled = given.write({{"m", {{{*empty}, {}}}}}) == "ok";
    CHECK((bundled ? read_bundle(given.path.c_str()).ok() : contents_of(given.path) == "old"));
    CHECK((write_npy(array.c_str(), *empty).ok() ? read_npy(array.c_str()).ok() : contents_of(array) == "old"));
  }
}

TEST_CASE("a bundle never takes the place of its own program") {
  const usual_case given;
  const std::string program = given.folder.write("program", given.program);
  const std::string link = given.folder.path() + "/link";
  std::filesystem::create_symlink(program, link);
  CHECK(write_bundle(link.c_str(), program.c_str(), given.suites()).text() ==
        "the bundle: would overwrite its own program");
  CHECK(contents_of(program) == given.program);
}
