#include <algorithm>
#include <climits>
#include <functional>
#include <vector>

#include "tests/plan/models.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/random.hpp"

using namespace testing;
using namespace testing::models;

namespace {

using buffers = std::vector<buffer>;

buffers five() { return {{768, 0, 1}, {192, 1, 2}, {128, 2, 2}, {256, 2, 3}, {1024, 3, 4}}; }

arena_size place(buffers& all, memory_planner method) { return must(place_buffers(all.data(), all.size(), method)); }

std::vector<std::int64_t> offsets_of(const buffers& all) {
  std::vector<std::int64_t> offsets;
  for (const buffer& placed : all) offsets.push_back(placed.offset);
  return offsets;
}

/// ExecuTorch's rule, asking every tenant of every block.
std::vector<std::int64_t> greedy_offsets(buffers all) {
  struct block {
    std::int64_t start, end;
    buffers tenants;
  };
  std::vector<buffer*> order;
  for (auto next = all.rbegin(); next != all.rend(); ++next) order.push_back(&*next);
  std::stable_sort(order.begin(), order.end(), [](const buffer* a, const buffer* b) { return a->bytes > b->bytes; });
  std::vector<block> blocks;
  for (buffer* next : order) {
    const auto top = [&](const block& home) {
      std::int64_t highest = -1;
      for (const buffer& other : home.tenants) {
        if (other.first <= next->last && next->first <= other.last)
          highest = std::max(highest, other.offset + other.bytes);
      }
      return highest;
    };
    auto home = std::find_if(blocks.begin(), blocks.end(), [&](const block& b) { return top(b) < 0; });
    if (home == blocks.end())
      home = std::find_if(blocks.begin(), blocks.end(), [&](const block& b) { return top(b) + next->bytes <= b.end; });
    const std::int64_t total = blocks.empty() ? 0 : blocks.back().end;
    if (home == blocks.end()) home = blocks.insert(home, {total, total + next->bytes, {}});
    next->offset = std::max(top(*home), home->start);
    home->tenants.push_back(*next);
  }
  return offsets_of(all);
}

template <std::size_t Count>
void check_arenas(const node (&graph)[Count], std::int64_t greedy, std::int64_t peak) {
  CHECK(network_plan(graph, {strategy::nhwc_io, memory_planner::greedy}).arena_bytes() == greedy);
  CHECK(network_plan(graph, {strategy::explicit_layout, memory_planner::greedy}).arena_bytes() == peak);
  for (const strategy choice : all_strategies) {
    const network_plan made(graph, {choice});
    CHECK((made.arena_bytes() == peak && made.peak_live_bytes() == peak));
  }
}

static_assert(network_plan(one_conv).arena_bytes() == 1280);

}  // namespace

TEST_CASE("greedy places buffers as ExecuTorch does, and the search reaches the peak") {
  buffers all = five();
  CHECK(place(all, memory_planner::greedy).bytes == 1408);
  CHECK(offsets_of(all) == std::vector<std::int64_t>{0, 768, 1280, 1024, 0});
  CHECK(place(all, memory_planner::search).bytes == 1280);
}

TEST_CASE("the five Cortex-M models need only their peak of live bytes") {
  check_arenas(one_conv, 1408, 1280);
  check_arenas(two_convs, 1600, 1600);
  check_arenas(with_avg_pool, 960, 960);
  check_arenas(with_max_pool, 960, 960);
  check_arenas(branches, 2560, 2560);
}

TEST_CASE("random buffers never meet, and the search is never worse than greedy") {
  random_source random(4);
  for (int trial = 0; trial < 200; ++trial) {
    buffers all(random.below(trial % 10 == 0 ? 300 : 30));
    std::vector<std::int64_t> live(200);
    for (buffer& next : all) {
      next = {random.between(0, random.pick({40, 5000})), random.between(0, 99)};
      next.last = next.first + random.between(0, random.pick({2, 2, 100}));
      std::for_each(live.begin() + next.first, live.begin() + next.last + 1,
                    [&](std::int64_t& bytes) { bytes += (next.bytes + 15) / 16 * 16; });
    }
    std::int64_t most = INT64_MAX;
    for (const memory_planner method : {memory_planner::greedy, memory_planner::search}) {
      const arena_size size = place(all, method);
      REQUIRE((size.bytes <= most && size.peak_live_bytes == *std::max_element(live.begin(), live.end())));
      most = size.bytes;
      for (const buffer& a : all) {
        const auto meets = [&](const buffer& b) {
          return &a != &b && a.first <= b.last && b.first <= a.last &&
                 std::max(a.offset, b.offset) < std::min(a.offset + a.bytes, b.offset + b.bytes);
        };
        REQUIRE(
            (a.offset % 16 == 0 && a.offset + a.bytes <= size.bytes && std::none_of(all.begin(), all.end(), meets)));
      }
      must(check_placement(all.data(), all.size(), size.bytes));
    }
  }
}

TEST_CASE("greedy follows its rule among hundreds of blocks") {
  random_source random(5);
  for (int trial = 0; trial < 60; ++trial) {
    buffers all(random.below(trial % 10 == 0 ? 1500 : 100));
    for (buffer& next : all) {
      next = {std::int64_t{16} * random.between(0, random.pick({3, 3, 40, 1000})), random.between(0, 60)};
      next.last = random.below(50) == 0 ? INT_MAX : next.first + random.between(0, random.pick({2, 60}));
    }
    const std::vector<std::int64_t> expected = greedy_offsets(all);
    place(all, memory_planner::greedy);
    REQUIRE(offsets_of(all) == expected);
  }
}

// Comparing each pair that is in use together would take minutes.
TEST_CASE("the most buffers are placed and checked, however many are in use together") {
  constexpr int count = 3 * max_nodes;
  const std::function<buffer(int)> families[] = {
      [](int i) {
        return buffer{16 + i % 7 * 16, i, count};
      },
      [](int i) {
        return buffer{64, i, i + count / 6};
      },
      [](int i) {
        return i == 0 ? buffer{1 << 30, 0, 0} : buffer{16 + i % 5 * 16, i, 2 * count - i};
      },
      [](int i) {
        return i % 2 == 0 ? buffer{4096 + i % 3 * 16, i, i + 2} : buffer{16, 0, count};
      },
  };
  for (const auto& family : families) {
    buffers all;
    for (int i = 0; i < count; ++i) all.push_back(family(i));
    const arena_size size = place(all, memory_planner::search);
    CHECK(size.bytes < size.peak_live_bytes * 11 / 10);
    must(check_placement(all.data(), all.size(), size.bytes));
  }
}

TEST_CASE("a placement that failed passes no budget and no check") {
  buffer one{16, 0, 0};
  const auto failed = place_buffers(&one, 1, static_cast<memory_planner>(2));
  CHECK_REFUSED(failed, invalid_argument, "unknown memory planner");
  CHECK((failed->bytes == INT64_MAX && failed->peak_live_bytes == INT64_MAX));
  CHECK_REFUSED(check_placement(&one, 1, failed->bytes), invalid_argument, "failed plan");
}

TEST_CASE("bad buffers and bad placements are refused") {
  buffers all = five();
  CHECK_REFUSED(place_buffers(all.data(), all.size(), memory_planner::search, 24), invalid_argument, "alignment");
  CHECK_REFUSED(place_buffers<4>(all.data(), all.size()), short_buffer, "capacity");
  CHECK_REFUSED(place_buffers(nullptr, 1), null_pointer, "buffers");
  place(all, memory_planner::greedy);
  CHECK_REFUSED(check_placement(all.data(), all.size(), 1407), short_buffer, "outside the arena (got 2)");
  all[1].offset = 767;
  CHECK_REFUSED(check_placement(all.data(), all.size(), 1408), overlap, "(got 1)");
  all[3].last = 1;
  CHECK_REFUSED(place_buffers(all.data(), all.size()), invalid_argument, "first <= last (got 3)");
  all[2].bytes = -1;
  CHECK_REFUSED(place_buffers(all.data(), all.size()), invalid_argument, "bytes (got 2)");
}
