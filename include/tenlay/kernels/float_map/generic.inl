// Elementwise operators and activations, in every tier's float lanes.

template <binary_kind Kind>
TENLAY_ALWAYS_INLINE fp32_lanes combined(fp32_lanes a, fp32_lanes b) noexcept {
  if constexpr (Kind == binary_kind::add) return a + b;
  if constexpr (Kind == binary_kind::sub) return a - b;
  if constexpr (Kind == binary_kind::mul) return a * b;
  if constexpr (Kind == binary_kind::div) return divided(a, b);
  if constexpr (Kind == binary_kind::minimum) return smallest(a, b);
  if constexpr (Kind == binary_kind::maximum) return largest(a, b);
  if constexpr (Kind == binary_kind::squared_difference) return (a - b) * (a - b);
  if constexpr (Kind == binary_kind::prelu) return by_sign(a, a * b, a);
}

TENLAY_ALWAYS_INLINE fp32_lanes hard_logistics(fp32_lanes x) noexcept {
  return pinned(at_most(at_least(x + 3, splat(0)), splat(6)) * (1.0F / 6));
}

/// An activation takes its constant as a second operand.
template <activation Kind>
TENLAY_ALWAYS_INLINE fp32_lanes activated(fp32_lanes x, [[maybe_unused]] fp32_lanes alpha) noexcept {
  if constexpr (Kind == activation::logistic) return logistics(x);
  if constexpr (Kind == activation::tanh) return hyperbolic_tangents(x);
  if constexpr (Kind == activation::hard_swish) return x * hard_logistics(x);
  if constexpr (Kind == activation::hard_sigmoid) return hard_logistics(x);
  if constexpr (Kind == activation::leaky_relu) return by_sign(x, x * alpha, x);
  if constexpr (Kind == activation::elu) return by_sign(x, alpha * decays_less_one(negated(magnitudes(x))), x);
  if constexpr (Kind == activation::silu) return x * logistics(x);
  if constexpr (Kind == activation::gelu) return x * normal_shares(x);
  // (1 + tanh y) / 2 is the logistic of 2 y.
  if constexpr (Kind == activation::gelu_tanh)
    return x * logistics(x * fused(x * x, splat(0.0713548163F), splat(1.59576912F)));
  if constexpr (Kind == activation::exp) return exponentials(x);
  if constexpr (Kind == activation::log) return logarithms(x);
  if constexpr (Kind == activation::sqrt) return square_roots(x);
  if constexpr (Kind == activation::rsqrt) return divided(splat(1), square_roots(x));
  if constexpr (Kind == activation::abs) return magnitudes(x);
  if constexpr (Kind == activation::negate) return negated(x);
  if constexpr (Kind == activation::square) return x * x;
}

/// Not overloads: under the MSVC ABI, those that differ only in the type of `Kind` would share a symbol.
template <auto Kind>
TENLAY_ALWAYS_INLINE fp32_lanes mapped(fp32_lanes a, [[maybe_unused]] fp32_lanes b) noexcept {
  if constexpr (std::is_same_v<decltype(Kind), binary_kind>) {
    return combined<Kind>(a, b);
  } else if constexpr (std::is_same_v<decltype(Kind), activation>) {
    return activated<Kind>(a, b);
  } else if constexpr (std::is_same_v<decltype(Kind), gate_kind>) {
    constexpr auto function = static_cast<activation>(static_cast<int>(activation::silu) + static_cast<int>(Kind));
    return pinned(activated<function>(a, b)) * b;
  } else {
    static_assert(Kind == unary_kind::clamp);
    return a;
  }
}

template <auto Kind>
void map_floats(const float_map_settings& settings, const float_rows& given) noexcept {
  const float_rows block = given;  // Stores of vectors could alias the originals.
  const float_bounds bounds = settings.bounds;
  constexpr bool has_two = std::is_same_v<decltype(Kind), binary_kind> || std::is_same_v<decltype(Kind), gate_kind>;
  const fp32_lanes alpha = splat(settings.alpha);
  for (index_t y = 0; y < block.rows; ++y) {
    const auto* const a = bytes_as<const float>(block.inputs[0] + y * block.input_strides[0]);
    const auto* const b = bytes_as<const float>(block.inputs[1] + y * block.input_strides[1]);
    auto* const out = bytes_as<float>(block.out + y * block.out_stride);
    for (index_t i = 0; i < block.columns; i += lane_count) {
      const index_t count = block.columns - i;
      const fp32_lanes second = has_two ? load_first(b + i, count) : alpha;
      fp32_lanes values[] = {mapped<Kind>(load_first(a + i, count), second)};
      clamp_all(values, bounds);
      store_first(out + i, count, values[0]);
    }
  }
}

template <int... Binary, int... Unary>
constexpr float_map_kernel float_map_row(std::integer_sequence<int, Binary...> /*binary*/,
                                         std::integer_sequence<int, Unary...> /*unary*/) noexcept {
  return {TENLAY_ROW_NAMED("map_f32"),
          float_kind::any,
          lane_count,
          casts,
          map_floats<unary_kind::clamp>,
          {map_floats<static_cast<binary_kind>(Binary)>...},
          {map_floats<static_cast<activation>(Unary)>...},
          {map_floats<gate_kind::silu>, map_floats<gate_kind::gelu>, map_floats<gate_kind::gelu_tanh>}};
}

inline constexpr float_map_kernel map_f32 =
    float_map_row(std::make_integer_sequence<int, binary_kinds>(), std::make_integer_sequence<int, activation_kinds>());
