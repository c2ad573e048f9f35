#include <tenlay/cpu.hpp>
#include <tenlay/io.hpp>

#include <filesystem>
#include <fstream>

#include "tests/programs/run_program.hpp"
#include "tests/support/temp_folder.hpp"

using namespace testing;

TEST_CASE("the tour checks each step and gives a verdict") {
  const program_run tour = run_program("tour");
  CHECK((tour.exit_status == 0 && tour.says("matches a plain loop") && tour.says("rejected by u55.view.numel")));
}

TEST_CASE("each example has help, and exits with 1 on an option that it lacks") {
  for (const auto& [program, arguments] : {std::pair{"tour", ""},
                                           {"own_target", ""},
                                           {"keyword_spotting", ""},
                                           {"embed_model", "/dev/null"},
                                           {"inspect_program", "a"},
                                           {"bundle_program", "a b"},
                                           {"check_delegates", "rules"}}) {
    const program_run help = run_program(program, "--help");
    CHECK((help.exit_status == 0 && help.says(std::string(program) + " [OPTIONS]")));
    const program_run mistake = run_program(program, std::string(arguments) + " --isa");
    CHECK((mistake.exit_status == 1 && mistake.says("unexpected argument '--isa'")));
  }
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

TEST_CASE("keyword_spotting refuses an input of another shape") {
  const temp_folder folder;
  for (const auto& layer : std::filesystem::directory_iterator(vector_path("ds_cnn_s"))) {
    if (layer.is_directory()) std::filesystem::create_directory_symlink(layer, folder.path() / layer.path().filename());
  }
  const std::int8_t values[500] = {};
  must(tenlay::write_npy((folder.path() + "/input.npy").c_str(),
                         tenlay::make_view<tenlay::contiguous<4>>(values, 1, 50, 10, 1)));
  CHECK(run_program("keyword_spotting", shell_word(folder.path())).says("must have the shape 1,49,10,1"));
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
  std::filesystem::copy(folder.path() + "/input.npy", folder.path() + "/01_conv/weights.npy");
  for (const auto& [text, cause] :
       {std::pair{"stride 2 two", "params.txt:1: 'two': is not a whole number"},
        std::pair{"\nstrides 2 2", "params.txt:2: unknown setting 'strides'"},
        std::pair{"groups 1\ngroups 2", "'groups' is set twice"}, std::pair{"groups 4294967297", "too large"},
        std::pair{"stride 2", "needs a line 'stride' with 2 number(s)"}}) {
    folder.write("01_conv/params.txt", text);
    CHECK(refuses(cause));
  }
}

TEST_CASE("embed_model names what is wrong with a folder, and keeps the old header") {
  const temp_folder folder;
  const std::string header = folder.path() + "/models.hpp";
  folder.write("models.hpp", "old");
  const std::string model = folder.path() + "/a \"max_pool\\";
  std::filesystem::create_directory(model);
  const auto embed = [&] { return run_program("embed_model", shell_word(header) + " " + shell_word(model)); };
  const auto refuses = [&](const std::string& cause) {
    const program_run run = embed();
    return run.exit_status == 1 && run.says(cause) && std::filesystem::file_size(header) == 3;
  };
  const auto save = [&](const char* name, std::int64_t side) {
    const std::int8_t values[16] = {};
    must(tenlay::write_npy((model + name).c_str(), tenlay::make_view<tenlay::contiguous<4>>(values, 1, side, side, 1)));
  };
  const auto set_kernel = [&](const std::string& sizes) {
    std::ofstream(model + "/params.txt") << "kernel " << sizes << "\nstride 2 2\npadding 0 0 0 0\nclamp -128 127\n";
  };

  CHECK(refuses("input.npy: no such file"));
  const std::int8_t zero = 0;
  const tenlay::any_const_view vast = tenlay::make_view<tenlay::contiguous<1>>(&zero, 1);
  must(tenlay::write_npy((model + "/input.npy").c_str(), must(broadcast(vast, {1, 4097, 4096, 1}))));
  CHECK(refuses("has over 2^24 values"));
  save("/input.npy", 4);
  CHECK(refuses("params.txt"));
  set_kernel("5 5");
  CHECK(refuses("layer 1"));
  set_kernel("2 2");
  save("/expected.npy", 3);
  CHECK(refuses("the expected output does not have the size"));

  save("/expected.npy", 2);
  CHECK(embed().exit_status == 0);
  const std::string text = contents_of(header);
  CHECK(text.find(R"("a\040\042max_pool\134")") != std::string::npos);
}
