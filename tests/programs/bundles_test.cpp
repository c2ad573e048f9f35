#include <tenlay/io.hpp>

#include <cmath>
#include <numeric>

#include "tests/programs/run_program.hpp"
#include "tests/support/made_program.hpp"
#include "tests/support/temp_folder.hpp"

using namespace tenlay;
using namespace testing;

namespace {

struct workspace {
  workspace() {
    float pixels[12];
    std::iota(std::begin(pixels), std::end(pixels), 0.0F);
    const std::int16_t words[3] = {};
    must(write_npy((at + "image.npy").c_str(), make_view<nchw>(pixels, 1, 3, 2, 2)));
    must(write_npy((at + "words.npy").c_str(), make_view<contiguous<2>>(words, 1, 3)));
    method_info narrow{"two\nlines",
                       {tensor_slot(dtype::bf16, {1, 3, 2, 2}, {0, 2, 3, 1})},
                       {tensor_slot(dtype::u8, {2, 1, 4, 4}, {0, 1, 2, 3})},
                       {},
                       {},
                       {}};
    folder.write("in.pte", made_program({usual_method(), narrow}));
  }

  /// An @ stands for the folder.
  program_run run(const char* program, std::string arguments) const {
    for (std::size_t mark = 0; (mark = arguments.find('@')) != std::string::npos;)
      arguments.replace(mark, 1, shell_word(at));
    return run_program(program, arguments);
  }

  temp_folder folder;
  std::string at = folder.path() + "/";
};

const std::string inputs = " --input @image.npy @words.npy -7 true 0.5";

}  // namespace

TEST_CASE("inspect_program prints a line for each input and output") {
  const program_run run = workspace().run("inspect_program", "@in.pte");
  CHECK(run.exit_status == 0);
  CHECK(
      run.says("method forward\n"
               "  input 0: tensor dtype=f32 sizes=1,3,2,2 dim_order=0,2,3,1 shape=static\n"
               "  input 1: tensor dtype=i16 sizes=4,3 dim_order=1,0 shape=bounded\n"
               "  input 2: int value=-7\n  input 3: bool value=true\n  input 4: double value=0.5\n"
               "  output 0: tensor dtype=f32 sizes=1,3,2,2 dim_order=0,2,3,1 shape=static\n"));
  CHECK((run.says("method two?lines\n") && run.says("sizes=2,1,4,4 dim_order=0,1,2,3 shape=static  ambiguous")));
}

TEST_CASE("bundle_program stores .npy files in the declared order, and inspect_program flags another") {
  const workspace here;
  REQUIRE(here.run("bundle_program", "@in.pte @out" + inputs + " --expected @image.npy --case" + inputs +
                                         " --method 'two\nlines' --case --input @image.npy")
              .exit_status == 0);
  const bundle read = must(read_bundle((here.at + "out").c_str()));
  REQUIRE((read.suites.size() == 2 && read.suites[0].cases.size() == 2 && read.suites[1].cases.size() == 1));
  const auto* const image = static_cast<const float*>(read.suites[0].cases[0].inputs.at(0).tensor.data());
  CHECK((image[1] == 4 &&
         static_cast<const bf16*>(read.suites[1].cases[0].inputs.at(0).tensor.data())[1].bits() == bf16(4.0F).bits()));
  const program_run sound = here.run("inspect_program", "@out");
  CHECK((sound.exit_status == 0 && sound.says("method forward, case 1\n") && !sound.says("disagrees")));

  // The first such list is that of the first bundled tensor.
  std::string bytes = contents_of(here.at + "out");
  bytes.replace(bytes.find(std::string("\4\0\0\0\0\2\3\1", 8)) + 5, 3, "\1\2\3");
  here.folder.write("out", bytes);
  CHECK(here.run("inspect_program", "@out")
            .says("dim_order=0,1,2,3  disagrees with its slot's order 0,2,3,1: the elements would be scrambled"));
}

TEST_CASE("bundle_program takes negative scalars for values, not options") {
  const workspace here;
  const std::vector<double> reals = {-0.5, -HUGE_VAL, -1e-3, -0.25};
  method_info method{"forward", {}, {}, {}, {}, {}};
  for (const double real : reals) method.inputs.push_back(scalar_slot(value_kind::real, 0, real));
  here.folder.write("in.pte", made_program({method}));
  REQUIRE(here.run("bundle_program", "@in.pte @out --input -0.5 -inf -1e-3 -.25").exit_status == 0);
  const bundle read = must(read_bundle((here.at + "out").c_str()));
  for (std::size_t i = 0; i < reals.size(); ++i) CHECK(read.suites.at(0).cases.at(0).inputs.at(i).real == reals[i]);
}

TEST_CASE("the bundle programs exit with 1 on bad input, and write nothing") {
  const workspace here;
  const auto refuses = [&](const char* program, const std::string& arguments, const std::string& cause) {
    const program_run run = here.run(program, arguments);
    return run.exit_status == 1 && run.says(cause) && !std::filesystem::exists(here.at + "out");
  };
  CHECK(refuses("inspect_program", "", "FILE is required"));
  CHECK(refuses("inspect_program", "@image.npy", "image.npy: it is no ExecuTorch program or bundle"));
  CHECK(refuses("bundle_program", "@in.pte", "BUNDLE is required"));
  CHECK(refuses("bundle_program", "@none @out", "none: no such file"));
  CHECK(refuses("bundle_program", "@in.pte @out", "case 0: wrong number of inputs (expected 5, got 0)"));
  CHECK(refuses("bundle_program", "@in.pte @out @image.npy", "unexpected argument"));
  CHECK(refuses("bundle_program", "@in.pte @out --method other", "there are: forward"));
  CHECK(refuses("bundle_program", "@in.pte @out --input @in.pte", "input 0: " + here.at + "in.pte: not a .npy file"));
  CHECK(refuses("bundle_program", "@in.pte @out --input @image.npy @words.npy 1.5",
                "input 2: '1.5': is not a whole number"));
  CHECK(refuses("bundle_program", "@in.pte @out" + inputs + inputs, "input 5: the method has only 5"));
  CHECK(refuses("bundle_program", "@in.pte @out" + inputs + " --expected @words.npy",
                "method 'forward', case 0, expected output 0: wrong dtype"));
}
