#include <tenlay/cpu.hpp>
#include <tenlay/cpu/detail/caches.hpp>
#include <tenlay/ops/gemm.hpp>

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <set>
#include <string>

#include "tests/support/expect.hpp"
#include "tests/support/tiers.hpp"
#include "tests/support/watched.hpp"

using namespace tenlay;

#if TENLAY_X86
TEST_CASE("detection agrees with the compiler's") {
  CHECK(cpu_has(isa::avx2) == (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")));
  CHECK(cpu_has(isa::avx512) == (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl")));
  CHECK(cpu_has(isa::avx512_vnni) == static_cast<bool>(__builtin_cpu_supports("avx512vnni")));
  CHECK(cpu_has(isa::avx512_bf16) == static_cast<bool>(__builtin_cpu_supports("avx512bf16")));
#ifndef __clang__  // clang 14 does not know the name.
  CHECK(cpu_has(isa::avx_vnni) == static_cast<bool>(__builtin_cpu_supports("avxvnni")));
  CHECK(((detail::detect_features() & detail::feature::slow_bf16) != 0) ==
        (__builtin_cpu_is("intel") && __builtin_cpu_supports("avx512fp16")));
#endif
}

TEST_CASE("the size of L2 agrees with Linux's") {
  std::set<std::uint32_t> kib;  // A hybrid CPU has two.
  for (int cpu = 0;; ++cpu) {
    std::ifstream listed("/sys/devices/system/cpu/cpu" + std::to_string(cpu) + "/cache/index2/size");
    std::uint32_t size = 0;
    if (!(listed >> size)) break;
    kib.insert(size);
  }
  if (kib.empty()) SKIP("the system does not list its caches");
  CHECK(kib.count(detail::reported_l2_kib()) == 1);
}
#endif

#if TENLAY_WITH_NEON
TEST_CASE("detection finds the extensions of the emulated CPU") {
  const char* const named = std::getenv("EMULATED_CPU");
  const std::string cpu = named == nullptr ? "" : named;
  CHECK(cpu_has(isa::neon));
  if (cpu.empty()) return;
  CHECK(cpu_has(isa::neon_dotprod) == (cpu != "cortex-a53"));
  CHECK(cpu_has(isa::neon_i8mm) == (cpu == "max"));
  CHECK(cpu_has(isa::neon_bf16) == (cpu == "max"));
}
#endif

TEST_CASE("the best kernel at or below the limit is chosen") {
  for (const detail::gemm_kernel& row : testing::shipped_rows().gemm) {
    if (!cpu_has(row.needs)) continue;
    set_isa_limit(row.needs);
    const dtype factors = row.kind == detail::gemm_kind::bf16 ? dtype::bf16 : dtype::f32;
    const bool slow = row.needs == isa::avx512_bf16 && (detail::detect_features() & detail::feature::slow_bf16) != 0;
    CHECK(gemm_kernel_name(factors) == (slow ? "gemm_bf16_avx512" : row.name));
  }
  set_isa_limit(isa::best);
}

TEST_CASE("a tier of another architecture is refused as a limit") {
  CHECK(set_isa_limit(isa::portable).ok());
  const isa foreign[] = {TENLAY_X86 == 1 ? isa::neon : isa::avx2, TENLAY_WITH_DSP == 1 ? isa::neon_i8mm : isa::mve,
                         static_cast<isa>(200)};
  for (const isa tier : foreign)
    CHECK_REFUSED(set_isa_limit(tier), invalid_argument, "not a tier of this architecture");
  CHECK(isa_limit() == isa::portable);
  CHECK(set_isa_limit(isa::best).ok());
}

TEST_CASE("a kernel counts as run only once it is called") {
  testing::for_each_tier(testing::family::gemm, [](const testing::tier& /*current*/) {
    const auto calls = [] { return testing::calls_by_name().at(std::string(gemm_kernel_name())); };
    const long before = calls();
    const bf16 ones[4] = {bf16(1.0F), bf16(1.0F), bf16(1.0F), bf16(1.0F)};
    float sums[4] = {};
    const view<const bf16, extents<2, 2>> factor(ones);
    CHECK(calls() == before);
    testing::must(gemm(factor, factor, view<float, extents<2, 2>>(sums)));
    CHECK(calls() == before + 1);
  });
}

TEST_CASE("an executor keeps its own copy of a temporary pool") {
  struct counting_pool {
    int* runs;
    static int concurrency() { return 2; }
    void run(index_t count, task work) const {
      ++*runs;
      while (--count >= 0) work(0, count);
    }
  };
  int runs = 0;
  int tasks = 0;
  const auto made = [&runs]() -> executor { return counting_pool{&runs}; };
  const executor threads = made();
  threads.run(3, [&](int /*worker*/, index_t /*index*/) { ++tasks; });
  CHECK((runs == 1 && tasks == 3));
}

TEST_CASE("every row of every kernel table is in a tier that the tests run") {
  std::set<std::string_view> reached;
  const auto each_row = [](const testing::kernel_rows& rows, const auto& visit) {
    testing::for_each_family([&](testing::family /*kind*/, auto member) {
      for (const auto& row : rows.*member) visit(row);
    });
  };
  for (const testing::tier& tier : testing::tiers()) {
    std::printf("tier: %s\n", tier.name.c_str());
    each_row(tier.rows, [&](const auto& row) { reached.insert(row.name); });
  }
  for (const auto& function : testing::calls_by_name()) std::printf("listed %s\n", function.first.c_str());
  each_row(testing::shipped_rows(), [&](const auto& row) {
    INFO(row.name);
    // The rest are left to other CPUs.
    const bool emulated =
        row.needs >= isa::avx512 ? row.needs < isa::neon : row.needs == isa::avx_vnni && cpu_has(isa::avx2);
    if (emulated || cpu_has(row.needs)) CHECK(reached.count(row.name) == 1);
  });
}
