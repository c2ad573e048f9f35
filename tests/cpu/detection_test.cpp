// Each system's answers, as its vendor's documents give them, whatever system runs the test.
#include <tenlay/cpu/isa.hpp>

#include <catch2/catch_test_macros.hpp>

#include <set>
#include <string_view>

namespace {

namespace feature = tenlay::detail::feature;
using tenlay::detail::cpuid_leaf;

/// The words of leaves 1 and 7 that detection reads.
struct x86_answers {
  std::uint32_t vendor, basic;
  cpuid_leaf extended;
  std::uint32_t later;

  /// The highest tier under this XCR0.
  std::string_view best(std::uint32_t state) const {
    const auto cpuid = [&](std::uint32_t leaf, std::uint32_t subleaf) {
      if (leaf == 0) return cpuid_leaf{13, vendor, 0, 0};
      return leaf == 1 ? cpuid_leaf{0, 0, basic, 0} : subleaf == 0 ? extended : cpuid_leaf{later, 0, 0, 0};
    };
    const std::uint32_t features = tenlay::detail::x86_features(cpuid, [&] {
      CHECK((basic >> 27U & 1U) == 1);  // Or the instruction that asks would fault.
      return state;
    });
    std::string_view found;
    for (const tenlay::isa tier : tenlay::all_isas) {
      if ((tenlay::detail::tiers_for(features, true) & tenlay::detail::isa_bit(tier)) != 0) found = name_of(tier);
    }
    return found;
  }
};

// Recorded from a virtual machine on an AMD EPYC of family 26, and from QEMU's Haswell and Nehalem.
constexpr x86_answers zen_5{0x68747541, 0xFFFA3203, {0x1, 0xF1BF07AB, 0x405FC6, 0x8C000110}, 0x30};
constexpr x86_answers haswell{0x756E6547, 0xFED83203, {0x0, 0x3A9, 0x0, 0x0}, 0x0};
constexpr x86_answers nehalem{0x756E6547, 0x80982201, {0x0, 0x0, 0x0, 0x0}, 0x0};

template <class Key>
auto one_of(std::set<Key> present) {
  return [present](Key key) { return present.count(key) == 1; };
}

}  // namespace

TEST_CASE("x86 tiers need both the CPU and a system that saves their registers") {
  CHECK(zen_5.best(0xE7) == "avx512_bf16");
  CHECK(zen_5.best(0x07) == "avx_vnni");
  CHECK(zen_5.best(0x03) == "portable");
  CHECK(haswell.best(0x07) == "avx2");
  CHECK(nehalem.best(0x07) == "portable");
}

TEST_CASE("macOS has AVX-512 before its first use, from the release that keeps the masks") {
  const auto best = [](std::uint32_t xcr0, const std::set<std::string_view>& set, std::string_view release) {
    return zen_5.best(tenlay::detail::state_saved_by_macos(xcr0, one_of(set), release));
  };
  for (const char* const release : {"21.3.0", "21.10.0", "22.0.0", "100.1"}) {
    CHECK(best(0x07, {"hw.optional.avx512f"}, release) == "avx512_bf16");
    CHECK(best(0x07, {}, release) == "avx_vnni");
  }
  for (const char* const release : {"21.2.0", "19.6.0", ""})
    CHECK(best(0xE7, {"hw.optional.avx512f"}, release) == "avx_vnni");
}

TEST_CASE("each Arm system is asked for each extension in its own way") {
  using namespace tenlay::detail;
  constexpr std::uint32_t all = feature::dotprod | feature::i8mm | feature::neon_bf16;

  const auto on_linux = [](unsigned long hwcap, unsigned long hwcap2) {
    return linux_arm_features([=](unsigned long key) { return key == 16 ? hwcap : key == 26 ? hwcap2 : 0; });
  };
  CHECK(on_linux(0x8FB, 0x0) == 0);  // Recorded from QEMU's Cortex-A53, Cortex-A76 and `max`.
  CHECK(on_linux(0x119FFB, 0x0) == feature::dotprod);
  CHECK(on_linux(0xECFFFFFB, 0x7F877FFF) == all);
  CHECK(on_linux(0x8FB, 0x1200) == 0);  // SVE's i8mm and bf16 are not NEON's.

  const auto on_apple = [](const std::set<std::string_view>& set) { return apple_arm_features(one_of(set)); };
  CHECK(on_apple({"hw.optional.arm.FEAT_DotProd"}) == feature::dotprod);
  CHECK(on_apple({"hw.optional.arm.FEAT_DotProd", "hw.optional.arm.FEAT_I8MM", "hw.optional.arm.FEAT_BF16"}) == all);

  const auto on_windows = [](const std::set<unsigned long>& set) { return windows_arm_features(one_of(set)); };
  CHECK(on_windows({29, 30, 31}) == 0);
  CHECK(on_windows({29, 34, 43}) == feature::dotprod);
  CHECK(on_windows({66}) == feature::i8mm);
  CHECK(on_windows({43, 66, 67, 68}) == all);
  CHECK(on_windows({46, 52, 57}) == 0);  // SVE's, again.
}
