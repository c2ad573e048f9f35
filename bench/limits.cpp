#include "bench/limits.hpp"

#include <tenlay/cpu.hpp>

#include <cmath>
#include <memory>

#include "support/stopwatch.hpp"

namespace bench {

#if TENLAY_X86

namespace {

bool may_use(tenlay::isa tier) { return tenlay::cpu_has(tier) && tier <= tenlay::isa_limit(); }

// In assembly, so that no compiler can fold the work away. STEP runs once for each of twelve sums.
#define PEAK_LOOP(STEP)                                                                                               \
  [](long rounds) {                                                                                                   \
    __asm__ volatile("vzeroall\n1:\n.irp sum,0,1,2,3,4,5,6,7,8,9,10,11\n" STEP "\n.endr\ndec %0\njg 1b\nvzeroupper"   \
                     : "+r"(rounds)                                                                                   \
                     :                                                                                                \
                     : "cc", "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10", \
                       "xmm11", "xmm12", "xmm13", "xmm14", "xmm15");                                                  \
  }

prepared repeat(void (*loop)(long), double multiply_adds, int in_one_step, const char* instructions) {
  const long rounds = std::lround(std::ceil(multiply_adds / (12 * in_one_step)));
  return {[=] { loop(rounds); }, instructions};
}

double seconds_of(void (*loop)(long)) {
  return support::best_seconds([loop] { loop(10000); });
}

}  // namespace

prepared int8_peak(double multiply_adds) {
  if (may_use(tenlay::isa::avx512_vnni)) {
    return repeat(PEAK_LOOP("vpdpbusd %%zmm12, %%zmm13, %%zmm\\sum"), multiply_adds, 64, "vpdpbusd");
  }
  if (may_use(tenlay::isa::avx512)) {
    return repeat(PEAK_LOOP("vpmaddwd %%zmm12, %%zmm13, %%zmm14\nvpaddd %%zmm14, %%zmm\\sum, %%zmm\\sum"),
                  multiply_adds, 32, "vpmaddwd+vpaddd");
  }
  if (may_use(tenlay::isa::avx_vnni)) {
    return repeat(PEAK_LOOP("%{vex%} vpdpbusd %%ymm12, %%ymm13, %%ymm\\sum"), multiply_adds, 32, "vpdpbusd");
  }
  if (!may_use(tenlay::isa::avx2)) return {};
  return repeat(PEAK_LOOP("vpmaddwd %%ymm12, %%ymm13, %%ymm14\nvpaddd %%ymm14, %%ymm\\sum, %%ymm\\sum"), multiply_adds,
                16, "vpmaddwd+vpaddd");
}

prepared int4_peak(double multiply_adds) {
  if (may_use(tenlay::isa::avx512) && !may_use(tenlay::isa::avx512_vnni)) {
    return repeat(PEAK_LOOP("vpmaddubsw %%zmm12, %%zmm13, %%zmm14\nvpaddw %%zmm14, %%zmm\\sum, %%zmm\\sum"),
                  multiply_adds, 64, "vpmaddubsw+vpaddw");
  }
  if (!may_use(tenlay::isa::avx2) || may_use(tenlay::isa::avx_vnni) || may_use(tenlay::isa::avx512))
    return int8_peak(multiply_adds);
  return repeat(PEAK_LOOP("vpmaddubsw %%ymm12, %%ymm13, %%ymm14\nvpaddw %%ymm14, %%ymm\\sum, %%ymm\\sum"),
                multiply_adds, 32, "vpmaddubsw+vpaddw");
}

prepared f32_peak(double multiply_adds) {
  if (may_use(tenlay::isa::avx512))
    return repeat(PEAK_LOOP("vfmadd231ps %%zmm12, %%zmm13, %%zmm\\sum"), multiply_adds, 16, "vfmadd231ps");
  if (!may_use(tenlay::isa::avx2)) return {};
  return repeat(PEAK_LOOP("vfmadd231ps %%ymm12, %%ymm13, %%ymm\\sum"), multiply_adds, 8, "vfmadd231ps");
}

prepared bf16_peak(double multiply_adds) {
  const auto widened = PEAK_LOOP("vfmadd231ps %%zmm12, %%zmm13, %%zmm\\sum");
  const auto paired = PEAK_LOOP("vdpbf16ps %%zmm12, %%zmm13, %%zmm\\sum");
  if (may_use(tenlay::isa::avx512_bf16) && seconds_of(paired) < 2 * seconds_of(widened))
    return repeat(paired, multiply_adds, 32, "vdpbf16ps");
  return f32_peak(multiply_adds);
}

prepared read_bandwidth(std::size_t bytes, std::size_t copies) {
  if (!may_use(tenlay::isa::avx2)) return {};
  const std::size_t length = (bytes + 255) / 256 * 256;
  const auto data = std::make_shared<array<char>>(length * copies, char{1});
  const auto read = [data, length, next = std::size_t{0}]() mutable {
    const char* const start = data->data() + next;
    next = (next + length) % data->size();
    // One load brings in a whole line.
    for (const char* line = start; line != start + length; line += 256) {
      __asm__ volatile(".irp offset,0,64,128,192\nvmovdqa \\offset(%0), %%xmm0\n.endr" : : "r"(line) : "xmm0");
    }
  };
  return {read, ""};
}

#else

prepared int8_peak(double /*multiply_adds*/) { return {}; }
prepared f32_peak(double /*multiply_adds*/) { return {}; }
prepared bf16_peak(double /*multiply_adds*/) { return {}; }
prepared int4_peak(double /*multiply_adds*/) { return {}; }
prepared read_bandwidth(std::size_t /*bytes*/, std::size_t /*copies*/) { return {}; }

#endif

}  // namespace bench
