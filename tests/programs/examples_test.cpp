#include <tenlay/cpu.hpp>
#include <tenlay/io.hpp>

#include <filesystem>

#include "tests/programs/run_program.hpp"
#include "tests/support/temp_folder.hpp"

using namespace testing;

TEST_CASE("the tour checks each step and gives a verdict") {
  const program_run tour = run_program("tour");
  CHECK((tour.exit_status == 0 && tour.says("matches a plain loop") && tour.says("rejected by u55.view.numel")));
}

TEST_CASE("keyword_spotting prints the trained network's logits, from SIMD kernels") {
  const std::string folder = vector_path("ds_cnn_s");
  const tenlay::any_tensor file = must(tenlay::read_npy((folder + "/logits.npy").c_str()));
  const auto logits = must(file.view().as<tenlay::view<const std::int8_t, tenlay::extents<1, 12>>>());
  std::string expected = "logits:";
  for (int i = 0; i < 12; ++i) expected += " " + std::to_string(logits(0, i));

  const program_run run = run_program("keyword_spotting", shell_word(folder));
  CHECK((run.exit_status == 0 && run.says(expected + "\nclass: 8\n") && !run.says("scalar")));
}

TEST_CASE("keyword_spotting says when its weights are not trained") {
  const program_run run = run_program("keyword_spotting");
  CHECK((run.exit_status == 0 && run.says("seeded") && run.says("logits:")));
}

TEST_CASE("keyword_spotting names what is wrong with a folder") {
  const temp_folder folder;
  const auto refuses = [&](const std::string& cause) {
    const program_run run = run_program("keyword_spotting", shell_word(folder.path()));
    return run.exit_status == 1 && run.says(cause) && !run.says("logits");
  };
  CHECK(refuses("input.npy: no such file"));

  const std::string header = "{'descr': '|i1', 'fortran_order': False, 'shape': (1, 49, 10, 1), }\n";
  folder.write("input.npy", std::string("\x93NUMPY\1") + '\0' + static_cast<char>(header.size()) + '\0' + header +
                                std::string(490, 'x'));
  std::filesystem::create_directory(folder.path() + "/01_conv");
  for (const auto& [text, cause] :
       {std::pair{"stride 2 two", "params.txt:1: 'two': is not a whole number"},
        std::pair{"\nstrides 2 2", "params.txt:2: unknown setting 'strides'"},
        std::pair{"groups 1\ngroups 2", "'groups' is set twice"}, std::pair{"groups 4294967297", "too large"},
        std::pair{"stride 2", "needs a line 'stride' with 2 number(s)"}}) {
    folder.write("01_conv/params.txt", text);
    CHECK(refuses(cause));
  }
}
