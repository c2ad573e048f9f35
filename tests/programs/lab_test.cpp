#include <tenlay/io.hpp>

#include <map>
#include <set>
#include <sstream>

#include "bench/lab/recommendation.hpp"
#include "tests/programs/run_program.hpp"
#include "tests/support/made_tflite.hpp"
#include "tests/support/random.hpp"
#include "tests/support/temp_folder.hpp"
#include "tests/support/test_tensor.hpp"

using namespace testing;

namespace {

/// Each column's cells: legacy, explicit, nhwc_io, fused and streamed.
std::map<std::string, std::vector<std::string>> columns_of(const std::string& arguments) {
  const program_run run = run_program("layout_lab", arguments + " --csv --runs 1");
  std::vector<std::string> header;
  std::map<std::string, std::vector<std::string>> columns;
  std::istringstream lines(run.output);
  for (std::string line; std::getline(lines, line);) {
    if (line.rfind("measured", 0) == 0) continue;  // Progress, from standard error.
    std::istringstream cells(line);
    const bool first = header.empty();
    std::size_t column = 0;
    for (std::string cell; std::getline(cells, cell, ',');)
      (first ? header : columns[header.at(column++)]).push_back(cell);
  }
  REQUIRE(columns["strategy"] == std::vector<std::string>{"legacy", "explicit", "nhwc_io", "fused", "streamed"});
  return columns;
}

template <class T>
std::vector<T> values_in(const std::string& path) {
  return stored_values<T>(must(tenlay::read_npy(path.c_str())));
}

template <class T>
void save(const std::string& path, const std::vector<T>& values, const tenlay::dims& sizes) {
  const tenlay::dims order = tenlay::contiguous_order(sizes.size());
  must(tenlay::write_npy(
      path.c_str(), must(tenlay::any_const_view::from_dim_order(values.data(), tenlay::dtype_of<T>, sizes, order))));
}

/// Every tensor has sizes 1,6,6,6, so any layer can follow any other.
std::string random_network(random_source& random) {
  std::ostringstream text;
  text << "tenlay network 1\ninput x sizes=1,6,6,6\nquantize t0 x\ninput t1 sizes=1,6,6,6 dtype=i8\nconstant t2 "
          "sizes=1,6,6,6\n";
  const int count = random.between(4, 16);
  for (int i = 3; i < count; ++i) {
    const auto any = [&] { return " t" + std::to_string(random.between(std::max(i - 4, 0), i - 1)); };
    const std::string name = " t" + std::to_string(i);
    const std::string inner = " u" + std::to_string(i);
    switch (random.between(0, 10)) {
      case 0: text << "add" << name << any() << any(); break;
      case 1: text << "relu6" << name << any(); break;
      case 2: text << "linear" << name << any() << " channels=6"; break;
      case 3: text << "permute" << name << any() << " axes=" << random.pick({"0,2,3,1", "0,3,1,2", "0,1,3,2"}); break;
      case 4: text << "pad" << inner << any() << " padding=1\nmax_pool" << name << inner << " kernel=3 stride=1"; break;
      case 5:
        text << "concatenate" << inner << any() << any() << "\nconv" << name << inner << " channels=6 kernel=1";
        break;
      case 6:
        text << "reshape" << inner << any() << " sizes=1,6,36\nreshape" << name << inner << " sizes=1,6,6,6";
        break;
      case 7: text << "softmax" << inner << any() << " axis=1\nadd" << name << inner << any(); break;
      case 8: text << "global_avg_pool" << inner << any() << "\nadd" << name << inner << any(); break;
      default: text << "conv" << name << any() << " channels=6 kernel=3 padding=1 groups=" << random.pick({1, 6});
    }
    text << "\n";
    if (random.one_in(4)) text << "output" << name << "\n";
  }
  text << "dequantize y t" << count - 1 << "\noutput y\n";
  return text.str();
}

}  // namespace

TEST_CASE("the lab counts one convolution's transposes") {
  auto columns = columns_of("one_conv");
  using cells = std::vector<std::string>;
  CHECK(columns["transposes"] == cells{"1", "2", "0", "0", "0"});
  CHECK(columns["bytes_moved"] == cells{"27648", "175104", "0", "0", "0"});
  CHECK(columns["outputs"] == cells{"channels_last", "nchw", "nhwc", "nchw", "nhwc"});
  CHECK(std::stod(columns["time_us"].at(0)) > 0);
}

TEST_CASE("each built-in network runs, in an arena near its peak of live bytes") {
  for (const std::string name : {"one_conv", "ds_cnn", "mobilenet_v2", "resnet18"}) {
    const temp_folder folder;
    auto columns = columns_of(name + " --outputs " + shell_word(folder.path()));
    const auto bytes = [&](const char* column, std::size_t row) { return std::stod(columns[column].at(row)); };
    for (std::size_t row = 0; row < 4; ++row) {
      CHECK(bytes("arena_bytes", row) <=
            std::min(1.03 * bytes("peak_live_bytes", row), bytes("greedy_arena_bytes", row)));
    }
    CHECK(bytes("arena_bytes", 2) <= bytes("arena_bytes", 0));
    CHECK(bytes("arena_bytes", 4) <= bytes("arena_bytes", 2));
    // Strategies could not disagree on outputs that seeded weights had flattened.
    const std::vector<float> output = values_in<float>(folder.path() + "/0.npy");
    CHECK(std::set(output.begin(), output.end()).size() >= std::min<std::size_t>(output.size() / 2, 100));
  }
}

TEST_CASE("the report ends with the fastest strategy, the smallest, and how to go on") {
  const program_run run = run_program("layout_lab", "ds_cnn --runs 1");
  CHECK((run.says("Fastest: ") && run.says("layout_lab MODEL.tflite")));
  CHECK((run.says("Least RAM: streamed, in ") || (run.says("Fastest: streamed") && run.says("Least RAM: the same"))));
}

TEST_CASE("all strategies agree on random networks") {
  random_source random(2);
  const temp_folder folder;
  for (int trial = 0; trial < 100; ++trial) {
    const std::string text = random_network(random);
    INFO(text);
    const program_run run =
        run_program("layout_lab", shell_word(folder.write("net", text)) + " --runs 1 --target xnnpack");
    REQUIRE((run.exit_status == 0 && run.says("All give the same output") && !run.says("malformed")));
  }
}

TEST_CASE("the lab computes with a folder's weights and inputs") {
  const temp_folder folder;
  const std::string at = folder.path() + "/";
  const std::string network =
      folder.write("net",
                   "tenlay network 1\ninput x sizes=1,2,1,2\nquantize q x scale=0.5 zero_point=3\n"
                   "conv c q channels=2 kernel=1 scale=0.25 zero_point=-5\npad p c padding=0,0,0,1\nrelu r "
                   "p\ndequantize y r\noutput y\noutput c\n");
  const std::string arguments =
      shell_word(network) + " --runs 1 --weights " + shell_word(at) + " --outputs " + shell_word(at + "out");
  save<double>(at + "X.npy", {1, 2, 3, -4}, {1, 2, 1, 2});
  CHECK(run_program("layout_lab", arguments).says("net:4: 'c': " + at + " has no file c.weights.npy"));
  save<std::int8_t>(at + "c.weights.npy", {1, 2, 3, 4}, {2, 2});
  CHECK(run_program("layout_lab", arguments).says("holds i8 of sizes [2,2], and must hold i8 of sizes [2,2,1,1]"));
  CHECK(!std::filesystem::exists(at + "out"));

  save<std::int8_t>(at + "c.weights.npy", {1, 2, 3, 4}, {2, 2, 1, 1});
  save<float>(at + "c.scales.npy", {1, 0.5F}, {2});
  save<std::int32_t>(at + "c.bias.npy", {2, 24}, {2});
  REQUIRE(run_program("layout_lab", arguments).exit_status == 0);
  CHECK(values_in<float>(at + "out/0.npy") == std::vector<float>{8, 0, 0, 13.5F, 1, 0});
  CHECK(values_in<std::int8_t>(at + "out/1.npy") == std::vector<std::int8_t>{27, -25, 49, -1});
}

TEST_CASE("the lab runs a .tflite file on numbered inputs, and keeps its names as text") {
  const temp_folder folder;
  const std::string& at = folder.path();
  const tflite::model written = tflite::small_classifier();
  const std::string model = shell_word(folder.write("model.bin", written.bytes())) + " --runs 1";
  const program_run seeded =
      run_program("layout_lab", model + " --target ethos-u55 --html " + shell_word(at + "/page"));
  CHECK((seeded.exit_status == 0 && seeded.says("<b>?;,/") && seeded.says("twice#") && seeded.says("nhwc_io")));
  const std::string page = contents_of(at + "/page");
  CHECK((page.find("&#60;b&#62;?;,/") != std::string::npos && page.find('\x1B') == std::string::npos));

  const std::string arguments = model + " --inputs " + shell_word(at) + " --outputs ";
  CHECK(run_program("layout_lab", arguments + shell_word(at + "/out")).says("has no file 0.npy"));
  const std::int8_t pixels[90] = {};
  must(tenlay::write_npy((at + "/0.npy").c_str(), tenlay::make_view<tenlay::nchw>(pixels, 1, 3, 6, 5)));
  CHECK(run_program("layout_lab", arguments + shell_word(at + "/out")).says("must hold i8 of sizes [1,6,5,3]"));
  must(tenlay::write_npy((at + "/0.npy").c_str(), tenlay::make_view<tenlay::nchw>(pixels, 1, 6, 5, 3)));
  CHECK(run_program("layout_lab", arguments + shell_word(at)).says("would overwrite the input"));
  REQUIRE(run_program("layout_lab", arguments + shell_word(at + "/out")).exit_status == 0);
  const tenlay::any_tensor second = must(tenlay::read_npy((at + "/out/1.npy").c_str()));
  CHECK(second.view().sizes() == tenlay::dims{1, 3, 3, 4});

  CHECK(run_program("layout_lab", model + " --weights " + shell_word(at)).says("has its own"));
}

TEST_CASE("the lab lists every operator that it cannot run, and plans round them") {
  const temp_folder folder;
  tflite::model written = tflite::small_classifier();
  written.operations[1].code = tflite::sin;
  written.operations[3] = {tflite::custom, {6}, 7, 0, {}, "MyOwn"};
  const std::string model = shell_word(folder.write("model.tflite", written.bytes()));
  const program_run run = run_program("layout_lab", model);
  CHECK(run.exit_status == 0);
  for (const char* const part : {"Nothing was run", "SIN", "MyOwn", "peak of memory", "arena_bytes"})
    CHECK(run.says(part));
  CHECK(run_program("layout_lab", model + " --outputs " + shell_word(folder.path() + "/out")).exit_status == 1);
  CHECK(run_program("layout_lab", shell_word(folder.write("model.keras", "PK\3\4"))).says("this is a zip archive"));
}

TEST_CASE("the lab's text and page lead with the answer") {
  const temp_folder folder;
  const std::string page = folder.path() + "/page.html";
  const program_run run = run_program("layout_lab", "ds_cnn --runs 1 --target ethos-u55 --html " + shell_word(page));
  for (const std::string& report : {run.output, contents_of(page)}) {
    std::size_t at = 0;
    for (const char* const part :
         {"Recommendation", "The slowest layers", "The peak of memory", "ethos-u55", "arena_bytes"})
      CHECK((at = report.find(part, at)) != std::string::npos);
  }
}

TEST_CASE("the lab gives the outputs that came with a published model, and with an earlier release") {
  const auto check_outputs = [](const std::string& arguments, const std::filesystem::path& expected) {
    const temp_folder folder;
    REQUIRE(run_program("layout_lab", arguments + " --runs 1 --outputs " + shell_word(folder.path())).exit_status == 0);
    for (const auto& file : std::filesystem::directory_iterator(expected)) {
      const tenlay::any_tensor found = must(tenlay::read_npy((folder.path() / file.path().filename()).c_str()));
      CHECK(must(tenlay::verify(found, must(tenlay::read_npy(file.path().c_str())), {0, 0})).matches());
    }
  };
  const std::string model = vector_path("models/resnet8");
  check_outputs(shell_word(model + "/model.tflite") + " --inputs " + shell_word(model + "/0/inputs"),
                model + "/0/expected");
  for (const auto& release : std::filesystem::directory_iterator(vector_path("released"))) {
    check_outputs(shell_word(release.path() / "network.txt") + " --weights " + shell_word(release.path() / "weights"),
                  release.path() / "expected");
  }
}

TEST_CASE("the lab gives each layer's verdict, and its page keeps names as text") {
  const temp_folder folder;
  const std::string network = folder.write(
      "<i>&",
      "tenlay network 1\ninput <script> sizes=2,8,300,300 dtype=i8\n"
      "max_pool '><b> <script> kernel=1 stride=2\npermute p <script> axes=2,0,1,3\noutput '><b>\noutput p\n");
  const std::string page = folder.path() + "/page.html";
  const program_run run =
      run_program("layout_lab", shell_word(network) + " --runs=1 --target=ethos-u55 --html " + shell_word(page));
  CHECK((run.exit_status == 0 && run.says("<script>  layout copy  needs rewriting for vela.u55.transpose8")));
  const std::string html = contents_of(page);
  for (const char* const part : {"<script", "><b>:", "<i>", "http"}) CHECK(html.find(part) == std::string::npos);
  for (const char* const part :
       {"copy of &#60;script&#62;", "&#39;&#62;&#60;b&#62; (max_pool)", "<rect class='copy'", "vela.u55.transpose8"}) {
    CHECK(html.find(part) != std::string::npos);
  }
}

TEST_CASE("the lab recommends nothing on a difference inside the spread") {
  const auto start = [](const std::vector<lab::candidate>& all, int runs = 9) {
    const std::string text = lab::recommend(all, runs);
    return text.substr(0, text.find('.'));
  };
  CHECK(start({{"a", 100, 1, 64}, {"b", 97, 2, 128}}) == "b");
  CHECK(start({{"a", 100, 1, 64}, {"b", 97, 2, 128}}, 4) == "none");
  CHECK(start({{"a", 100, 4, 64}, {"b", 97, 2, 64}}) == "none");
  CHECK(start({{"a", 100, 4, 64}, {"b", 97, 2, 128}}) == "a, for the smaller arena");
  CHECK(start({{"a", 100, 4, 64}, {"b", 97, 2, 64}, {"c", 110, 2, 32}}) == "any of a and b");
}

TEST_CASE("the lab runs on threads, and under a cap on the instruction set") {
  const program_run run = run_program("layout_lab", "ds_cnn --runs 1 --threads 2 --isa scalar");
  CHECK((run.says("ISA limit scalar; 2 threads") || run.says("this build has no OpenMP")));
}

TEST_CASE("the lab runs a network file in float, and says that no board can") {
  const temp_folder folder;
  const std::string network = folder.write("net", R"(tenlay network 1
input x sizes=1,2,1,2
constant half sizes=1 dtype=f32
conv mixed x channels=2 kernel=1 kept=bf16
add sum mixed x activation=relu6
div doubled sum half
square y doubled
output y)");
  save<float>(folder.path() + "/x.npy", {1, -2, 4, -1}, {1, 2, 1, 2});
  save<float>(folder.path() + "/half.npy", {0.5F}, {1});
  save<float>(folder.path() + "/mixed.weights.npy", {1, -2, 0.5F, 4}, {2, 2, 1, 1});
  save<float>(folder.path() + "/mixed.bias.npy", {10, 0}, {2});
  const std::string arguments = shell_word(network) + " --weights " + shell_word(folder.path());
  columns_of(arguments + " --outputs " + shell_word(folder.path() + "/out"));
  CHECK(values_in<float>(folder.path() + "/out/0.npy") == std::vector<float>{64, 144, 144, 0});
  CHECK(run_program("layout_lab", arguments + " --core m55")
            .says("computes on floats, and firmware is made only of int8"));
}
