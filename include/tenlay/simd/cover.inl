// Included in each tier's namespace and target region, since g++ inlines a lambda only within its own region.

/// Calls step(first) to cover `count` in steps of `size`. The last overlaps the one before it. @pre count >= size.
template <class Step>
TENLAY_ALWAYS_INLINE void cover(index_t count, index_t size, Step step) noexcept {
  const index_t last = count - size;
  for (index_t first = 0;; first = smaller(first + size, last)) {
    step(first);
    if (first == last) return;
  }
}
