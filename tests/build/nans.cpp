// The promises about NaN and infinity. It compares bits only, so that -ffast-math cannot fool it.
// Compiled twice: as `odd`, under that flag, and as `plain`.
#include <tenlay/io/verify.hpp>
#include <tenlay/layout.hpp>
#include <tenlay/ops.hpp>

#include <cstdio>
#include <cstring>

#ifdef ODD
#define NAME odd
#else
#define NAME plain
#endif

namespace {

using namespace tenlay;

constexpr index_t count = 69;  // Whole registers, and a tail.
constexpr std::uint32_t infinity = 0x7F800000;

template <class T>
struct row {
  T values[count];
  view<T, extents<count>> all() { return view<T, extents<count>>(values); }
  view<T, extents<1, count>> matrix() { return view<T, extents<1, count>>(values); }
};

template <class T, class Bits>
row<T> filled(Bits bits) {
  const volatile Bits hidden = bits;
  const Bits loaded = hidden;
  row<T> made;
  for (T& value : made.values) std::memcpy(static_cast<void*>(&value), &loaded, sizeof(T));
  return made;
}

template <class Bits, class T, class Test>
bool all_bits(const row<T>& given, Test test) {
  bool all = true;
  for (const T& value : given.values) {
    Bits bits = 0;
    std::memcpy(&bits, &value, sizeof(T));
    const volatile Bits hidden = bits;
    all = all && test(Bits{hidden});
  }
  return all;
}

bool are_nans(const row<float>& given) {
  return all_bits<std::uint32_t>(given, [](std::uint32_t bits) { return (bits & 0x7FFFFFFFU) > infinity; });
}

template <class T>
bool converts_to(row<float> from, std::uint8_t expected) {
  row<T> to{};
  return convert(from.all(), to.all()).ok() &&
         all_bits<std::uint8_t>(to, [=](std::uint8_t bits) { return bits == expected; });
}

template <class Half>
bool narrows_to_nans(row<float> from) {
  row<Half> halves{};
  halves.values[0] = Half(from.values[0]);
  row<float> back{};
  return convert(slice<0>(from.all(), 1, count), slice<0>(halves.all(), 1, count)).ok() &&
         convert(halves.all(), back.all()).ok() && are_nans(back);
}

bool quantizes_to(row<float> from, std::uint8_t expected) {
  row<std::int8_t> to{};
  return quantize(from.all(), quantization::per_tensor(1, 5), to.all()).ok() &&
         all_bits<std::uint8_t>(to, [=](std::uint8_t bits) { return bits == expected; });
}

bool products_keep_nans() {
  auto nans = filled<bf16>(std::uint16_t{0x7FC0});
  auto ones = filled<bf16>(std::uint16_t{0x3F80});
  auto bytes = filled<std::int8_t>(std::int8_t{1});
  auto scales = filled<float>(0x3F800000U);
  row<float> first{};
  row<float> second{};
  const float_range clamp{-1, 1};
  return linear_bf16::create(*broadcast(ones.matrix(), count, count), no_bias, clamp)
             ->run(nans.all(), first.all())
             .ok() &&
         linear_8da8w::create(*broadcast(bytes.matrix(), count, count), scales.all(), no_bias, clamp)
             ->run(nans.all(), second.all())
             .ok() &&
         are_nans(first) && are_nans(second);
}

bool roots_keep_nans(row<float> nans) {
  row<float> roots{};
  return activation_f32::create({activation::sqrt})->run(nans.all(), roots.all()).ok() && are_nans(roots);
}

bool refuses(row<float> bad) {
  row<float> out{};
  row<std::int8_t> bytes{};
  return !derive_fp32(1, bad.all(), 1, out.all()).ok() &&
         !quantize(out.all(), quantization::per_channel(0, bad.all()), bytes.all()).ok() &&
         !quantize_weights_int8(bad.matrix(), bytes.matrix(), slice<0>(out.all(), 0, 1)).ok() &&
         !verify(bad.all(), out.all())->matches();
}

}  // namespace

int NAME() {
  int failures = 0;
  for (const isa tier : all_isas) {
    if (!cpu_has(tier)) continue;
    set_isa_limit(tier);
    const auto expect = [&](bool holds, const char* what) {
      if (!holds) failures += std::printf("%s under %s: %s\n", TENLAY_TEXT(NAME), name_of(tier).data(), what);
    };
    for (const std::uint32_t bits : {0x7FFFFFFFU, 0xFFC00000U, 0x7F800001U}) {
      const auto nans = filled<float>(bits);
      expect(quantizes_to(nans, 5), "a NaN quantizes to the zero point");
      expect(converts_to<bool>(nans, 1) && converts_to<std::int8_t>(nans, 0), "a NaN casts to true, and to 0");
      expect(narrows_to_nans<bf16>(nans) && narrows_to_nans<f16>(nans), "a NaN narrows to a NaN");
      expect(roots_keep_nans(nans), "the root of a NaN is one");
      expect(refuses(nans), "a NaN is no scale or weight");
    }
    expect(quantizes_to(filled<float>(infinity), 127), "infinity quantizes to the end");
    expect(refuses(filled<float>(infinity)), "infinity is no scale or weight");
    expect(products_keep_nans(), "a clamp keeps a NaN");
  }
  return failures;
}

#ifndef ODD
int odd();

int main() { return odd() + plain() == 0 ? 0 : 1; }
#endif
