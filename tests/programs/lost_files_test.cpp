// No program writes over what it reads, or exits with 0 when its output was lost.
#include <tenlay/io.hpp>

#include "tests/programs/run_program.hpp"
#include "tests/support/made_program.hpp"
#include "tests/support/temp_folder.hpp"

using namespace testing;

namespace {

void save_image(const std::string& path) {
  const std::int8_t values[4] = {};
  must(tenlay::write_npy(path.c_str(), tenlay::make_view<tenlay::contiguous<4>>(values, 1, 2, 2, 1)));
}

/// Puts each of the file's names between `before` and `after`, where the program takes its output.
void check_is_spared(const std::string& file, const std::string& program, const std::string& before,
                     const std::string& after = "") {
  const temp_folder elsewhere;
  const std::filesystem::path path = file;
  std::filesystem::create_symlink(path, elsewhere.path() + "/soft");
  std::filesystem::create_hard_link(path, elsewhere.path() + "/hard");
  const std::string bytes = contents_of(file);
  for (const std::string& name : {file, (path.parent_path() / "." / path.filename()).string(),
                                  elsewhere.path() + "/soft", elsewhere.path() + "/hard"}) {
    const program_run run = run_program(program, (before + " ").append(shell_word(name)).append(" ").append(after));
    CHECK((run.exit_status == 1 && run.says("would overwrite the input") && contents_of(name) == bytes));
  }
}

}  // namespace

TEST_CASE("embed_model spares every file of a model, and may put its header among them") {
  const temp_folder folder;
  const std::string model = shell_word(folder.path());
  std::filesystem::create_directory(folder.path() + "/max_pool");
  folder.write("max_pool/params.txt", "kernel 1 1\nstride 1 1\npadding 0 0 0 0\nclamp -128 127\n");
  for (const char* const name : {"/input.npy", "/logits.npy", "/expected.npy"}) save_image(folder.path() + name);
  for (const char* const name : {"/input.npy", "/logits.npy", "/expected.npy", "/max_pool/params.txt"})
    check_is_spared(folder.path() + name, "embed_model", "", model);

  const std::string header = folder.write("model.hpp", "old");
  CHECK(run_program("embed_model", shell_word(header) + " " + model).exit_status == 0);
  CHECK(contents_of(header).rfind("// Made by embed_model", 0) == 0);
}

TEST_CASE("bundle_program spares its program and its arrays") {
  const temp_folder folder;
  const tenlay::slot_info image = tensor_slot(tenlay::dtype::i8, {1, 2, 2, 1}, {0, 1, 2, 3});
  const std::string program = folder.write("in.pte", made_program({{"forward", {image}, {}, {}, {}, {}}}));
  const std::string array = folder.path() + "/x.npy";
  save_image(array);
  for (const std::string& file : {program, array})
    check_is_spared(file, "bundle_program", shell_word(program), "--input " + shell_word(array));
}

TEST_CASE("the lab spares its network and its weights") {
  const temp_folder folder;
  const std::string at = shell_word(folder.path());
  const std::string network = folder.write("net", "tenlay network 1\ninput 0 sizes=1,2,2,1 dtype=i8\noutput 0\n");
  const std::string lab = shell_word(network) + " --runs 1 --weights " + at;
  save_image(folder.path() + "/0.npy");
  save_image(folder.path() + "/unused.npy");
  for (const char* const name : {"/net", "/0.npy", "/unused.npy"})
    check_is_spared(folder.path() + name, "layout_lab", lab + " --html");

  CHECK(run_program("layout_lab", lab + " --outputs " + at).says("0.npy: would overwrite the input"));
  CHECK(run_program("layout_lab", lab + " --outputs " + at + "/new --html " + at + "/./new/0.npy")
            .says("is both the page and an output"));
  CHECK(!std::filesystem::exists(folder.path() + "/new"));

  // Here 0.npy is only an earlier run's output.
  folder.write("net", "tenlay network 1\ninput x sizes=3\noutput x\n");
  CHECK(run_program("layout_lab", lab + " --outputs " + at).exit_status == 0);
  const tenlay::any_tensor output = must(tenlay::read_npy((folder.path() + "/0.npy").c_str()));
  CHECK(output.view().sizes() == tenlay::dims{3});
}

TEST_CASE("a page that goes to standard output is added to the log, before the table") {
  const temp_folder folder;
  const std::string log = folder.path() + "/log";
  for (const std::string& page : {std::string("/dev/stdout"), log}) {
    folder.write("log", "earlier\n");
    const std::string lab = "one_conv --runs 1 --csv --html " + shell_word(page) + " >> " + shell_word(log);
    CHECK(run_program("layout_lab", lab).exit_status == 0);
    const std::string text = contents_of(log);
    CHECK(text.rfind("earlier\n<!", 0) == 0);
    CHECK(text.find("\nlegacy,", text.rfind("</svg>")) != std::string::npos);
  }
}

TEST_CASE("every program fails on a full disk") {
  const temp_folder folder;
  const std::string program = shell_word(folder.write("in.pte", made_program({{"forward", {}, {}, {}, {}, {}}})));
  const std::pair<std::string, std::string> runs[] = {
      {"tour", "> /dev/full"},
      {"own_target", "> /dev/full"},
      {"keyword_spotting", "> /dev/full"},
      {"check_delegates", "rules > /dev/full"},
      {"inspect_program", program + " > /dev/full"},
      {"bundle_program", program + " /dev/full"},
      {"embed_model", "/dev/full"},
      {"embed_model", "--help > /dev/full"},
      {"layout_lab", "one_conv --print > /dev/full"},
      {"layout_lab", "one_conv --runs 1 --html /dev/full"},
  };
  for (const auto& [name, arguments] : runs) {
    CAPTURE(name, arguments);
    const program_run run = run_program(name, arguments);
    CHECK((run.exit_status == 1 && (run.says("full") || run.says("No space left"))));
  }
}
