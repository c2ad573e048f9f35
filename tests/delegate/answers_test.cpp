// Compares verdicts with what the real toolchains were recorded to answer.
#include <tenlay/delegate/targets.hpp>
#include <tenlay/interop/ostream.hpp>

#include <fstream>
#include <map>
#include <set>
#include <sstream>
#include <vector>

#include "support/described_operator.hpp"
#include "tests/support/expect.hpp"

namespace {

std::vector<std::string> parts_of(const std::string& text, char separator) {
  std::istringstream stream(text);
  std::vector<std::string> parts;
  for (std::string next; std::getline(stream, next, separator);) parts.push_back(next);
  return parts;
}

/// Without the comment and the header.
std::vector<std::vector<std::string>> rows_of(const std::string& path) {
  std::ifstream file(path);
  std::vector<std::vector<std::string>> rows;
  for (std::string line; std::getline(file, line);) rows.push_back(parts_of(line, '\t'));
  REQUIRE(rows.size() > 100);
  return {rows.begin() + 2, rows.end()};
}

tenlay::verdict verdict_on(const std::string& target, const std::string& arguments) {
  const std::vector<std::string> words = parts_of(arguments, ' ');
  support::settings given({words.begin() + 1, words.end()});
  const auto answer =
      check_on(support::configured(*tenlay::target_named(target), given), support::described_operator(words[0], given));
  REQUIRE(given.finish());
  REQUIRE(answer.has_value());
  return *answer;
}

}  // namespace

TEST_CASE("verdicts agree with the recorded answers of Vela and ExecuTorch") {
  // The tools take some of what these refuse. The manual says why for each.
  const std::set<std::string_view> cautious = {"cm.layout.legacy", "xnn.fc.odd_depth"};
  std::map<std::string, std::set<bool>> answers_seen;
  for (const auto& row : rows_of(TENLAY_SOURCE "/tests/delegate/answers.tsv")) {
    const tenlay::verdict ours = verdict_on(row[0], row[1]);
    const bool is_placed = row[2] == "placed";
    INFO(row[0] << ", " << row[1] << ": " << row[2] << ", against " << ours);
    CHECK((ours.accepted() == is_placed || (is_placed && cautious.count(ours.rule()) == 1)));
    if (ours.accepted() == is_placed) answers_seen[row[0]].insert(is_placed);
  }
  CHECK(answers_seen.size() == 9);
  for (const auto& [target, seen] : answers_seen) CHECK(seen.size() == 2);
}

TEST_CASE("verdicts agree with Vela on operators that someone else chose") {
  for (const auto& row : rows_of(testing::vector_path("vela_placement.tsv"))) {
    INFO(row[1] << ", " << row[0]);
    CHECK(verdict_on("ethos-" + row[1], row[0]).accepted() == (row[2] == "npu"));
  }
}
