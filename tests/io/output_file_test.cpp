// Where a written file goes. Every writer shares this, and write_npy stands for them all.
#include <fcntl.h>
#include <unistd.h>
#include <tenlay/io.hpp>

#include "tests/support/expect.hpp"
#include "tests/support/temp_folder.hpp"

using namespace testing;
namespace fs = std::filesystem;

namespace {

tenlay::status save_to(const std::string& path) {
  const float values[2] = {1, 2};
  return tenlay::write_npy(path.c_str(), tenlay::make_view<tenlay::contiguous<1>>(values, 2));
}

std::string saved_bytes() {
  const temp_folder folder;
  must(save_to(folder.path() + "/a"));
  return contents_of(folder.path() + "/a");
}

}  // namespace

TEST_CASE("writing through a link replaces the file, and keeps the link and the permissions") {
  const temp_folder folder;
  const std::string file = folder.write("a.npy", "old");
  const std::string link = folder.path() + "/link.npy";
  fs::create_symlink(file, link);
  const fs::perms unusual = fs::perms::owner_read | fs::perms::owner_write | fs::perms::others_read;
  fs::permissions(file, unusual);
  must(save_to(link));
  CHECK((fs::is_symlink(link) && contents_of(file) == saved_bytes()));
  CHECK(fs::status(file).permissions() == unusual);
}

TEST_CASE("links that lead to no file yet stay links") {
  const temp_folder folder;
  const fs::path at = folder.path();
  fs::create_directory(at / "inner");
  fs::create_symlink("inner/second", at / "first");
  fs::create_symlink("../later", at / "inner/second");
  must(save_to(at / "first"));
  CHECK((fs::is_symlink(at / "first") && fs::is_symlink(at / "inner/second")));
  CHECK(contents_of(at / "later") == saved_bytes());

  fs::create_symlink("loop", at / "loop");
  fs::create_symlink("no/folder", at / "astray");
  CHECK_REFUSED(save_to(at / "loop"), io_error, "loop");
  CHECK_REFUSED(save_to(at / "astray"), io_error, "no such file or folder");
  CHECK((fs::is_symlink(at / "loop") && fs::is_symlink(at / "astray")));
}

TEST_CASE("the longest name and the longest path can be written and replaced") {
  const temp_folder folder;
  const auto limit = [&](int which) { return static_cast<std::size_t>(pathconf(folder.path().c_str(), which)); };
  const std::string longest_name = folder.path() + "/" + std::string(limit(_PC_NAME_MAX), 'n');
  std::string deep = folder.path();
  while (limit(_PC_PATH_MAX) - deep.size() > 200) fs::create_directory(deep += "/" + std::string(100, 'd'));
  fs::create_directory(deep += "/" + std::string(limit(_PC_PATH_MAX) - deep.size() - 4, 'd'));
  for (const std::string& path : {longest_name, longest_name, deep + "/a", deep + "/a"}) {
    must(save_to(path));
    CHECK(contents_of(path) == saved_bytes());
  }
  CHECK_REFUSED(save_to(longest_name + "n"), io_error, "too long");
  CHECK_REFUSED(save_to(""), io_error, "no such file");
}

TEST_CASE("a descriptor is written to where it stands") {
  const temp_folder folder;
  const std::string log = folder.write("log", "before ");
  const int appending = open(log.c_str(), O_WRONLY | O_APPEND);
  must(save_to("/dev/fd/" + std::to_string(appending)));
  CHECK(write(appending, " after", 6) == 6);
  close(appending);

  const int reading = open(log.c_str(), O_RDONLY);
  CHECK_REFUSED(save_to("/dev/fd/" + std::to_string(reading)), io_error, "not open for this use");
  close(reading);
  CHECK(contents_of(log) == "before " + saved_bytes() + " after");
}

TEST_CASE("a full device fails the write, and stays a device") {
  CHECK_REFUSED(save_to("/dev/full"), io_error, "the disk is full");
  CHECK(fs::is_character_file("/dev/full"));
}
