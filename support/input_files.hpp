// Keeps a program from writing over what it reads.
#pragma once

#include <sys/stat.h>

#include <filesystem>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>

namespace support {

/// Knows each file by its identity, so links and other spellings make no difference.
class input_files {
 public:
  void add(const std::string& path) {
    if (const std::optional<identity> file = identity_of(path)) paths_.emplace(*file, path);
  }

  /// Adds the arrays and the params.txt of a folder, whether or not this run needs them all.
  void add_folder(const std::filesystem::path& folder) {
    std::error_code unreadable;  // Reading it says so.
    for (const auto& entry : std::filesystem::directory_iterator(folder, unreadable)) {
      if (entry.path().extension() == ".npy" || entry.path().filename() == "params.txt") add(entry.path());
    }
  }

  /// Throws if writing there would change one of them.
  void check_output(const std::string& path) const {
    const std::optional<identity> file = identity_of(path);
    if (file && paths_.count(*file) != 0)
      throw std::runtime_error(path + ": would overwrite the input " + paths_.at(*file));
  }

 private:
  using identity = std::pair<dev_t, ino_t>;

  /// Empty unless it is a file: a terminal may be both read and written.
  static std::optional<identity> identity_of(const std::string& path) {
    struct stat file {};
    if (::stat(path.c_str(), &file) != 0 || !S_ISREG(file.st_mode)) return std::nullopt;
    return identity(file.st_dev, file.st_ino);
  }

  std::map<identity, std::string> paths_;
};

}  // namespace support
