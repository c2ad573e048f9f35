// What the lab and embed_model say of a board, on a machine with no cross compiler. tests/firmware has the rest.
#include <filesystem>

#include "tests/programs/run_program.hpp"
#include "tests/support/temp_folder.hpp"

namespace {

using testing::program_run;
using testing::run_program;
using testing::shell_word;

program_run lab_without_tools(const std::string& arguments) {
  return run_program("layout_lab", arguments, "PATH=/nowhere");
}

}  // namespace

TEST_CASE("without the tools, the lab gives the arena that embed_model writes, and names the packages") {
  const program_run run = lab_without_tools("ds_cnn --core M55 --csv");
  CHECK((run.exit_status == 0 && run.says("gcc-arm-none-eabi") && run.says("qemu-system-arm")));
  CHECK(run.says("arena_bytes,stack_bytes,flash_bytes,code_bytes,instructions\n"));
  CHECK(run.says(",0,0,19840,,,,\n"));
  CHECK(run_program("embed_model", "/dev/stdout ds_cnn --core m55").says("arena_bytes = 19840;"));
}

TEST_CASE("without the tools, the lab says only what it knows of fitting") {
  const program_run small = lab_without_tools("ds_cnn --core m4 --ram 4K");
  CHECK((small.exit_status == 2 && small.says("does not fit in RAM") && small.says("of 4096 bytes") &&
         small.says("Shrink these tensors")));
  const program_run narrow = lab_without_tools("ds_cnn --core m4 --flash 10000");
  CHECK((narrow.exit_status == 2 && narrow.says("does not fit in flash") && narrow.says("weight_bytes")));
  const program_run unknown = lab_without_tools("ds_cnn --core m4 --ram 1M");
  CHECK((unknown.exit_status == 1 && unknown.says("is not known") && !unknown.says("It fits")));

  const testing::temp_folder folder;
  CHECK(lab_without_tools("ds_cnn --core m4 --outputs " + shell_word(folder.path())).exit_status == 1);
  CHECK(std::filesystem::is_empty(folder.path()));
}

TEST_CASE("the lab names what is wrong with a board's options") {
  for (const auto& [arguments, cause] : {std::pair{"--core m3", "is not one of: m0 m4 m7 m33 m55"},
                                         {"--ram 64K", "--ram: needs --core"},
                                         {"--core m4 --flash much", "--flash"},
                                         {"--core m4 --ram -1", "--ram"},
                                         {"--core m4 --threads 2", "a board has one"}}) {
    const program_run run = lab_without_tools(std::string("ds_cnn ") + arguments);
    CHECK((run.exit_status == 1 && run.says(cause)));
  }
}

TEST_CASE("embed_model keeps a network's names as text, and spares its file") {
  const testing::temp_folder folder;
  const std::string text = "tenlay network 1\ninput */@\\ sizes=1,4 dtype=i8\nrelu y */@\\\noutput y\n";
  const std::string network = shell_word(folder.write("net", text));
  const program_run run = run_program("embed_model", "/dev/stdout " + network);
  CHECK((run.exit_status == 0 && run.says("// \"\\052\\057\\100\\134\"\n") && run.says("struct stdout_model {")));
  CHECK(run_program("embed_model", network + " " + network).says("would overwrite the input"));
  CHECK(testing::contents_of(folder.path() + "/net") == text);
  CHECK(run_program("embed_model", "/dev/null " + network + " --strategy best").says("is not one of: legacy"));
}

TEST_CASE("embed_model streams a model to fit, or says the least that it needs") {
  const program_run small = run_program("embed_model", "/dev/null ds_cnn --core m55 --ram 4K");
  CHECK((small.exit_status == 1 && small.says("its least arena is")));
  const program_run enough = run_program("embed_model", "/dev/stdout ds_cnn --core m55 --ram 16K");
  CHECK((enough.exit_status == 0 && enough.says("run_embedded_band")));
}
