// Products of int8 rows with unsigned weights. Included once in each tier's namespace and target region.
//
// V is as in tiles.inl, and has `zero`, `low_nibbles`, `high_nibbles` and `dot`, which multiplies
// unsigned weights by signed inputs. Where V `takes_bytes`, `dot` adds fours of products in int32. Elsewhere it adds
// pairs in int16, which hold a whole run only if the weights are nibbles; `add_pairs` then scales and joins them.

#include "tenlay/kernels/dynamic_linear/tiles.inl"

enum class weight_part : std::uint8_t { low_nibbles, high_nibbles, both_nibbles, bytes };

/// Adds the products of one run of inputs with a part of its weights.
template <class V, weight_kind Kind, weight_part Part, int Rows, int Vectors, class Sums>
TENLAY_ALWAYS_INLINE void dot_run(Sums (&sums)[Rows][Vectors], const std::byte* a, const std::byte* b) noexcept {
  constexpr bool both = Part == weight_part::both_nibbles;
  constexpr index_t quads = run_depth(Kind) / 4;
  typename V::ints loaded[Vectors];
  TENLAY_UNROLL
  for (int quad = 0; quad < quads; ++quad) {
    const bool high = both ? quad % 2 == 1 : Part == weight_part::high_nibbles;
    typename V::ints weights[Vectors];
    TENLAY_UNROLL
    for (int v = 0; v < Vectors; ++v) {
      if (!both || !high) loaded[v] = V::load(b + ((both ? quad / 2 : quad) * Vectors + v) * V::bytes);
      weights[v] = Part == weight_part::bytes ? loaded[v]
                   : high                     ? V::high_nibbles(loaded[v])
                                              : V::low_nibbles(loaded[v]);
    }
    TENLAY_UNROLL
    for (int r = 0; r < Rows; ++r) {
      const typename V::ints inputs = V::broadcast32(a + r * run_bytes(Kind) + index_t{4} * quad);
      TENLAY_UNROLL
      for (int v = 0; v < Vectors; ++v) sums[r][v] = V::dot(sums[r][v], weights[v], inputs);
    }
  }
}

template <class V, weight_kind Kind, int Rows, int Vectors>
TENLAY_ALWAYS_INLINE void run_sums(typename V::ints (&sums)[Rows][Vectors], const std::byte* a,
                                   const std::byte* b) noexcept {
  constexpr bool nibbles = bits_of(Kind) == 4;
  const auto correction = [&](int r) { return V::broadcast32(a + r * run_bytes(Kind) + run_depth(Kind)); };
  if constexpr (V::takes_bytes) {
    across_tile<Rows, Vectors>([&](int r, int v) { sums[r][v] = correction(r); });
    dot_run<V, Kind, nibbles ? weight_part::both_nibbles : weight_part::bytes>(sums, a, b);
  } else {
    decltype(V::zero()) pairs[Rows][Vectors];
    across_tile<Rows, Vectors>([&](int r, int v) { pairs[r][v] = V::zero(); });
    dot_run<V, Kind, nibbles ? weight_part::both_nibbles : weight_part::low_nibbles>(pairs, a, b);
    across_tile<Rows, Vectors>([&](int r, int v) { sums[r][v] = V::add_pairs(correction(r), pairs[r][v], 1); });
    if constexpr (!nibbles) {
      across_tile<Rows, Vectors>([&](int r, int v) { pairs[r][v] = V::zero(); });
      __asm__("" : "+r"(a), "+r"(b));  // Or g++ keeps all that the first pass loaded, on the stack.
      dot_run<V, Kind, weight_part::high_nibbles>(pairs, a, b);
      across_tile<Rows, Vectors>([&](int r, int v) { sums[r][v] = V::add_pairs(sums[r][v], pairs[r][v], 16); });
    }
  }
}
