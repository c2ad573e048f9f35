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

using namespace tenlay;

#if TENLAY_X86
TEST_CASE("detection agrees with the compiler's") {
  CHECK(cpu_has(isa::avx2) == (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")));
  CHECK(cpu_has(isa::avx512) == (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl")));
  CHECK(cpu_has(isa::avx512_vnni) == static_cast<bool>(__builtin_cpu_supports("avx512vnni")));
  CHECK(cpu_has(isa::avx512_bf16) == static_cast<bool>(__builtin_cpu_supports("avx512bf16")));
#ifndef __clang__  // clang 14 does not know the name.
  CHECK(cpu_has(isa::avx_vnni) == static_cast<bool>(__builtin_cpu_supports("avxvnni")));
  CHECK(((detail::available_isas() & detail::slow_bf16_bit) != 0) ==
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
    const bool slow = row.needs == isa::avx512_bf16 && (detail::available_isas() & detail::slow_bf16_bit) != 0;
    CHECK(gemm_kernel_name() == (slow ? "gemm_bf16_avx512" : row.name));
  }
  set_isa_limit(isa::best);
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
  each_row(testing::shipped_rows(), [&](const auto& row) {
    INFO(row.name);
    // The rest are left to other CPUs.
    const bool emulated =
        row.needs >= isa::avx512 ? row.needs < isa::neon : row.needs == isa::avx_vnni && cpu_has(isa::avx2);
    if (emulated || cpu_has(row.needs)) CHECK(reached.count(row.name) == 1);
  });
}
