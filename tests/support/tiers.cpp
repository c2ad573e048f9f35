#include "tests/support/tiers.hpp"

#include <catch2/catch_test_macros.hpp>

#include <memory>
#include <optional>

#include "tests/support/watched.hpp"

namespace testing {
namespace {

template <class Kernel>
void add_rows(const std::vector<Kernel>& from, tenlay::isa needs, std::vector<Kernel>& to) {
  for (Kernel row : from) {
    if (row.needs != needs) continue;
    row.needs = tenlay::isa::scalar;
    to.push_back(row);
  }
}

void add_rows(const kernel_rows& from, tenlay::isa needs, kernel_rows& to) {
  for_each_family([&](family /*kind*/, auto member) { add_rows(from.*member, needs, to.*member); });
}

/// Of one family, or of all.
std::size_t row_count(const kernel_rows& rows, std::optional<family> wanted = {}) {
  std::size_t count = 0;
  for_each_family(
      [&](family kind, auto member) { count += wanted.value_or(kind) == kind ? (rows.*member).size() : 0; });
  return count;
}

std::vector<tier> find_tiers() {
  std::vector<tier> found;
  for (const bool emulated : {false, true}) {
    for (const tenlay::isa isa : tenlay::all_isas) {
      if (!emulated && !tenlay::cpu_has(isa)) continue;
      tier next{std::string(tenlay::name_of(isa)) + (emulated ? " (emulated)" : ""), isa, emulated, {}};
      if (!emulated) add_rows(shipped_rows(), isa, next.rows);
#ifndef TENLAY_CROSS_TESTS
      if (emulated) add_rows(emulated_rows(), isa, next.rows);
      if (emulated) add_rows(emulated_avx_vnni_rows(), isa, next.rows);
#endif
      if (row_count(next.rows) == 0) continue;
      if (isa != tenlay::isa::scalar) add_rows(shipped_rows(), tenlay::isa::scalar, next.rows);
      next.rows = watched(next.rows);
      found.push_back(next);
    }
  }
  return found;
}

}  // namespace

const std::vector<tier>& tiers() {
  static const std::vector<tier> found = find_tiers();
  return found;
}

void for_each_tier(family kind, const std::function<void(const tier&)>& body) {
  const std::shared_ptr<void> restore(nullptr, [](void* /*none*/) { use_rows(nullptr); });
  const tier& scalar = tiers().front();
  for (const tier& next : tiers()) {
    if (&next != &scalar && row_count(next.rows, kind) == row_count(scalar.rows, kind)) continue;
    INFO("tier " << next.name);
    use_rows(&next.rows);
    body(next);
  }
}

}  // namespace testing
