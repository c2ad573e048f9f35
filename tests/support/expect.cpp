#include "tests/support/expect.hpp"

#include <filesystem>

namespace testing {

void check_refused(const tenlay::status& outcome, tenlay::errc code, const std::string& text, int line) {
  const std::string message = tenlay::to_string(outcome);
  CAPTURE(line, message, text);
  CHECK(outcome.code() == code);
  CHECK(message.find(text) != std::string::npos);
}

#ifdef TENLAY_VECTORS
std::string vector_path(const std::string& name) {
  if (!std::filesystem::is_directory(TENLAY_VECTORS)) SKIP("no outside test data: set TENLAY_VECTORS to run this");
  return std::filesystem::path(TENLAY_VECTORS) / name;
}
#endif

}  // namespace testing
