#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>
#include <string>

#include "tests/programs/run_program.hpp"

using namespace testing;

namespace {

/// A file of the project, or all the files under a folder.
std::string text_of(const std::string& name) {
  const std::filesystem::path path = std::filesystem::path(TENLAY_SOURCE) / name;
  std::ostringstream text;
  if (std::filesystem::is_directory(path)) {
    for (const auto& entry : std::filesystem::directory_iterator(path)) text << text_of(entry.path());
  } else {
    text << std::ifstream(path).rdbuf();
  }
  return text.str();
}

/// The first quoted word after each `marker`.
std::set<std::string> quoted_after(const std::string& marker, const std::string& text, char quote = '"') {
  std::set<std::string> words;
  for (std::size_t at = text.find(marker); at != std::string::npos; at = text.find(marker, at + 1)) {
    const std::size_t start = text.find(quote, at) + 1;
    words.insert(text.substr(start, text.find(quote, start) - start));
  }
  return words;
}

/// What follows a label in the output of check_delegates.
std::string line_of(const std::string& label, const std::string& arguments) {
  const program_run run = run_program("check_delegates", arguments);
  const std::string output = "\n" + run.output;
  const std::size_t at = output.find("\n" + label + " ");
  REQUIRE((run.exit_status == 0 && at != std::string::npos));
  const std::size_t start = output.find_first_not_of(' ', at + 1 + label.size());
  return output.substr(start, output.find_first_of(":\n", start) - start);
}

}  // namespace

TEST_CASE("every delegate rule is in the catalog and the manual, and is pinned on both sides") {
  const std::string catalog = run_program("check_delegates", "rules").output;
  const std::set<std::string> defined =
      quoted_after("inline constexpr delegate_rule ", text_of("include/tenlay/delegate"));
  REQUIRE(!defined.empty());
  CHECK(quoted_after("\n| `", "\n" + catalog, '`') == defined);

  const std::string manual = text_of("docs/reference/rules.md");
  const std::string heading = "| Rule | What must hold | Source |\n|---|---|---|\n";
  CHECK(manual.substr(manual.find(heading) + heading.size()) == catalog);

  std::set<std::string> pinned = quoted_after("\nREJECTS(", text_of("tests/delegate"));
  pinned.merge(quoted_after("\nREWRITES(", text_of("tests/delegate")));
  CHECK(pinned == defined);
}

TEST_CASE("check_delegates gives each target's verdict") {
  const char* const cases[][3] = {
      {"view input=1,256,6,48 output=6,48,256", "ethos-u55:element_count", "rejected by u55.view.numel"},
      {"view input=1,256,6,48 output=6,48,256", "ethos-u55:axis_product", "accepted"},
      {"permute input=2,3,257,256 axes=0,2,3,1", "ethos-u55", "needs rewriting for vela.u55.transpose8"},
      {"permute input=2,3,257,256 axes=0,2,3,1 order=0,2,3,1", "ethos-u55", "accepted"},
      {"permute input=2,3,257,256 axes=0,2,3,1", "ethos-u55:split", "2 pieces of at most 1,3,257,256"},
      {"permute input=2,16,300,300 axes=2,0,1,3", "ethos-u55:merge", "view as 32,300,300 and permute by 1,0,2"},
      {"permute input=2,3 axes=1,1", "ethos-u85", "rejected by malformed.permutation"},
      {"conv input=1,3,8,8 weights=4,3,3,3", "cortex-m", "rejected by cm.layout.legacy"},
      {"conv input=1,3,8,8 weights=4,3,3,3 order=0,2,3,1", "cortex-m:nhwc", "accepted"},
      {"conv input=1,4,8,8 weights=4,4,3,3 order=0,2,3,1", "cortex-m:scratch",
       "bytes for scalar 144, dsp 144, mve 192"},
      {"conv input=1,3,8,8 weights=4,3,3,3 stride=2", "tosa-8k", "needs rewriting for tosa.conv.exact"},
      {"conv input=1,3,8,8 weights=3,4,3,3 transposed=yes stride=3", "ethos-u55", "rejected by u55.tconv"},
      {"linear input=2,96 weights=4,96 dynamic=yes weight_bits=4 block=64", "xnnpack", "rejected by xnn.fc.block"},
      {"linear input=2,8 weights=4,8 dtype=bf16 output_dtype=f32", "xnnpack", "rejected by xnn.dtype"},
      {"linear input=2,8 weights=4,8 dtype=bf16 output_dtype=f32 enable_bf16=yes", "xnnpack", "accepted"},
      {"max_pool input=1,1,9,9 kernel=2 stride=3", "xnnpack", "rejected by xnn.maxpool"},
      {"avg_pool input=1,1,16,16 kernel=9 stride=1 padding=1", "ethos-u55", "rejected by u55.avgpool.pad"},
      {"matmul input=2,3 other=3,4 dtype=i16", "ethos-u55", "rejected by u55.dtype.matmul"},
      {"add input=1,4,8,8 order=0,2,3,1 other=1,4,8,8", "cortex-m", "rejected by cm.add.order"},
      {"sum input=1,257,256,4 axes=3", "ethos-u55:executorch_1_5", "rejected by u55.sum"},
      {"flip input=1,2,3,4 axes=3", "ethos-u55", "rejected by vela.u55.flip"},
      {"resize input=1,1,4,4 output=12", "ethos-u55", "rejected by vela.u55.resize"},
      {"conv input=1,1,90,90 weights=1,1,1,80", "ethos-u55", "accepted"},
      {"conv input=1,1,90,90 weights=1,1,1,80", "ethos-u55:executorch", "rejected by u55.conv.kernel"},
      {"conv input=1,1,49,10 weights=64,1,10,4 stride=2 padding=5,1", "cortex-m:scratch",
       "bytes for scalar 0, dsp 0, mve 192"},
      {"conv input=1,4,16 weights=4,4,3", "cortex-m:explicit", "accepted"},
      {"activation input=8 function=gelu", "cortex-m", "accepted"},
      {"cast input=4 dtype=i32 to=i8", "ethos-u55", "rejected by u55.cast"},
  };
  for (const auto& [arguments, label, expected] : cases) {
    INFO(arguments);
    CHECK(line_of(label, arguments) == expected);
  }
}

TEST_CASE("check_delegates names what is wrong with its arguments") {
  const char* const cases[][2] = {
      {"", "OPERATOR is required"},
      {"shuffle input=2", "unknown operator 'shuffle'"},
      {"view 2,3", "'2,3' is not of the form NAME=VALUE"},
      {"view input=2,3", "'output' is missing"},
      {"view input=2x3 output=6", "input: '2x3': is not a whole number"},
      {"view input=2,3, output=6", "input: '': is not a whole number"},
      {"view input=99999999999999999999 output=6", "too large"},
      {"view input=6 input=6", "'input' is set twice"},
      {"view input=6 output=6 dtype=int8", "'int8' is not one of: u8 i8"},
      {"view input=6 output=6 axes=0", "unknown setting 'axes'"},
      {"max_pool input=1,1,4,4 kernel=1,1,1", "kernel: needs one or two numbers"},
      {"max_pool input=1,1,4,4 kernel=2 ceil_mode=1", "'1' is not one of: no yes"},
  };
  for (const auto& [arguments, cause] : cases) {
    const program_run run = run_program("check_delegates", arguments);
    CHECK((run.exit_status == 1 && run.says(cause) && !run.says("accepted")));
  }
}

TEST_CASE("own_target gives all three outcomes for a target that the library does not know") {
  const program_run run = run_program("own_target");
  CHECK((run.exit_status == 0 && run.says("stem\n  pocket NPU: needs rewriting for pocket.lanes") &&
         run.says("body\n  pocket NPU: accepted") &&
         run.says("pocket.kernel: a kernel is at most 5x5 (got 7, limit 5)")));
}
