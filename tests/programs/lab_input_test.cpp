#include "tests/programs/run_program.hpp"
#include "tests/support/temp_folder.hpp"

using namespace testing;

namespace {

bool refuses(const std::string& arguments, const std::string& cause) {
  const program_run run = run_program("layout_lab", arguments);
  return run.exit_status == 1 && run.says(cause) && !run.says("time_us");
}

std::string utf16(const std::u16string& text, bool little) {
  std::string bytes;
  for (const char16_t unit : text) {
    bytes += static_cast<char>(little ? unit & 0xFF : unit >> 8);
    bytes += static_cast<char>(little ? unit >> 8 : unit & 0xFF);
  }
  return bytes;
}

}  // namespace

TEST_CASE("a text file may be UTF-16 in either byte order, and what is not text is refused") {
  const temp_folder folder;
  const auto file_is_refused = [&](const std::string& bytes, const std::string& cause) {
    return refuses(shell_word(folder.write("net", bytes)), cause);
  };
  // The message shows what was decoded.
  const std::u16string text = u"tenlay network 1\r\n\r\n\u00E9\u20AC\U0001F600\r\n";
  for (const bool little : {true, false}) {
    CHECK(file_is_refused(utf16(u"\uFEFF" + text, little), "net:3: unknown operator '\u00E9\u20AC\U0001F600'"));
    CHECK(
        file_is_refused(utf16(text, little), "net: this is not a text file in UTF-8, or in UTF-16 with a byte-order"));
    CHECK(file_is_refused(utf16(u"\uFEFF" + text.substr(0, text.size() - 3), little), "UTF-16 is damaged"));
    CHECK(file_is_refused(utf16(u"\uFEFF" + text, little) + "x", "cut short"));
  }
  CHECK(file_is_refused(std::string((16 << 20) + 1, 'a'), "net: a text file may be at most 16 MiB"));
}

TEST_CASE("a network file may have millions of no-break spaces in a line") {
  std::string spaces = "\u00A0";
  while (spaces.size() < 8'000'000) spaces += spaces;
  const temp_folder folder;
  const std::string network = folder.write("net", "tenlay network 1\ninput x" + spaces + "sizes=1\noutput x\n");
  CHECK(run_program("layout_lab", shell_word(network) + " --runs 1").exit_status == 0);
}

TEST_CASE("the lab takes the tiers of this architecture, and no other") {
  const std::string own = TENLAY_X86 == 1 ? "avx2" : "neon";
  CHECK(run_program("layout_lab", "one_conv --runs 1 --isa=" + own).exit_status == 0);
  for (const std::string foreign : {"mve", "dsp", TENLAY_X86 == 1 ? "neon" : "avx2"}) {
    CHECK(refuses("one_conv --isa " + foreign, "is of another architecture; here there are: scalar portable " + own));
  }
}

TEST_CASE("a network file reads the same however it was typed and saved") {
  const temp_folder folder;
  const auto output_of = [&](const std::string& network) {
    std::filesystem::remove(folder.path() + "/0.npy");
    REQUIRE(run_program("layout_lab", shell_word(network) + " --runs 1 --outputs " + shell_word(folder.path()))
                .exit_status == 0);
    return contents_of(folder.path() + "/0.npy");
  };
  const std::string clean = output_of("one_conv");
  CHECK((output_of(folder.write("printed", run_program("layout_lab", "one_conv --print").output)) == clean));
  CHECK((output_of(folder.write(
             "typed",
             "\xEF\xBB\xBF# Mine\r\n\r\n  Tenlay\tNETWORK 1\r\nINPUT\tImage\t\"Sizes = 1, 3, 96 ,96\"\t\t\r\n"
             "Output RESULT # Any order will do.\r\nquantize q image\rdequantize result C\r\n"
             "Conv c Q channels=+16\xC2\xA0kernel=3,3 PADDING=1,1,1,1 activation=None")) == clean));
}

TEST_CASE("the manual's network file runs") {
  const std::string manual = contents_of(TENLAY_SOURCE "/docs/network_files.md");
  const std::size_t start = manual.find("tenlay network 1");
  const temp_folder folder;
  const std::string network = folder.write("net", manual.substr(start, manual.find("```", start) - start));
  CHECK(run_program("layout_lab", shell_word(network) + " --runs 1").exit_status == 0);
}

TEST_CASE("an error in a network file gives the line and the cause") {
  const temp_folder folder;
  const std::string page = folder.write("page.html", "old");
  const auto file_is_refused = [&](const std::string& text, const std::string& cause) {
    return refuses(shell_word(folder.write("net", text)) + " --html " + shell_word(page), cause) &&
           contents_of(page) == "old";
  };
  CHECK(file_is_refused("# Nothing\n", "net: is empty"));
  CHECK(file_is_refused("\ninput x sizes=1\n", "net:2: a network file starts with the line 'tenlay network 1'"));
  CHECK(file_is_refused("tenlay network 2\n", "net:1: this is format version 2"));
  CHECK(file_is_refused("tenlay network 1\ninput x sizes=1\n", "net: the graph has no output"));

  const std::pair<const char*, const char*> cases[] = {
      {"sine n q", "unknown operator 'sine'"},
      {"conv channels=4", "conv needs a name"},
      {"add n q", "add takes its own name and 2 input(s), but has 1"},
      {"conv n q kernel=3", "'n': the setting 'channels' is missing"},
      {"conv n q channels=4 kernel=3 strides=2", "'n': unknown setting 'strides'"},
      {"conv n q channels=four kernel=3", "'n': channels: 'four': is not a whole number"},
      {"conv n q channels=4 kernel=3 q", "'n': 'q' is not of the form NAME=VALUE"},
      {"conv n q channels=4 kernel=3 scale=0,5", "'n': scale: '0,5' is not a number"},
      {"conv n q channels=4 kernel=3 scale=nan", "'n': scale: must be from"},
      {"conv n q channels=4 kernel=3 padding=1,2,3", "'n': padding: needs one, two or four numbers"},
      {"conv n q channels=4 kernel=9", "'n': input: with its padding, is smaller than the kernel"},
      {"lookup n x", "'n': needs int8 input"},
      {"div n q q", "'n': needs f32 inputs"},
      {"add n x q", "'n': input: must be f32 or bf16"},
      {"conv n x channels=4 kernel=3 scale=1", "'n': unknown setting 'scale'"},
      {"relu n nowhere", "'n': reads 'nowhere': no node has this name"},
      {"add n q n", "'n': is on a cycle"},
      {"relu Q q", "'q': an earlier node has this name"},
      {"concatenate n q s\nsoftmax s q", "'n': its inputs must share a scale"},
      {"conv n q channels=200 kernel=2000 stride=9 padding=996", "'n': the lab takes at most 2^30 weights"},
      {"max_pool n q kernel=2000 stride=1 padding=1999", "'n': the lab takes at most 2^40 multiply-adds"},
  };
  for (const auto& [line, cause] : cases) {
    CHECK(file_is_refused(
        std::string("tenlay network 1\n\ninput x sizes=1,3,8,8\nquantize q x\n") + line + "\noutput n\n",
        std::string("net:5: ") + cause));
  }
  CHECK(file_is_refused("tenlay network 1\ninput x sizes=99999,99999\noutput x\n", "at most 2 GiB"));
  CHECK(std::distance(std::filesystem::directory_iterator(folder.path()), {}) == 2);
}

TEST_CASE("the lab names what is wrong with its arguments") {
  const temp_folder folder;
  CHECK(refuses("", "NETWORK is required"));
  CHECK(refuses("mobilenet", "no such file, and the built-in networks are"));
  CHECK(refuses(shell_word(folder.path()), "this is a folder"));
  CHECK(refuses("one_conv ds_cnn", "unexpected argument 'ds_cnn'"));
  CHECK(refuses("one_conv --html --csv", "--html: needs a value"));
  CHECK(refuses("one_conv --threads 0", "--threads: must be from 1 to 256"));
  CHECK(refuses("one_conv --isa sse9", "--isa: unknown tier 'sse9'"));
  CHECK(refuses("one_conv --target tpu", "--target: unknown target 'tpu'"));
  CHECK(refuses("one_conv --html " + shell_word(folder.path() + "/no/page.html"), "no such file or folder"));
  CHECK(refuses("one_conv --weights " + shell_word(folder.path() + "/no"), "No such file"));
  CHECK(run_program("layout_lab", "--help").exit_status == 0);
}
