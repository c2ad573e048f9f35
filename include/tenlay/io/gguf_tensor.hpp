// A tensor of a GGUF file, as views.
#pragma once

#include <string_view>

#include "tenlay/core/detail/size_checks.hpp"
#include "tenlay/layout/quantized_matrix.hpp"

namespace tenlay {
namespace detail {

inline constexpr const char* gguf_type_names[] = {
    "F32",        "F16",        "Q4_0",       "Q4_1",  "Q4_2",     "Q4_3",     "Q5_0",     "Q5_1",    "Q8_0",
    "Q8_1",       "Q2_K",       "Q3_K",       "Q4_K",  "Q5_K",     "Q6_K",     "Q8_K",     "IQ2_XXS", "IQ2_XS",
    "IQ3_XXS",    "IQ1_S",      "IQ4_NL",     "IQ3_S", "IQ2_S",    "IQ4_XS",   "I8",       "I16",     "I32",
    "I64",        "F64",        "IQ1_M",      "BF16",  "Q4_0_4_4", "Q4_0_4_8", "Q4_0_8_8", "TQ1_0",   "TQ2_0",
    "IQ4_NL_4_4", "IQ4_NL_4_8", "IQ4_NL_8_8", "MXFP4", "NVFP4",    "Q1_0",     "Q2_0"};

/// A type that tenlay takes. A block of 32 weights has so many factors in f16, and then its integers.
struct gguf_form {
  std::uint32_t type;
  dtype element;
  index_t factors;  // 0 for a type that has no blocks.

  TENLAY_KEYED constexpr index_t integer_bytes() const noexcept { return element == dtype::u8 ? 16 : 32; }
  TENLAY_KEYED constexpr index_t block_bytes() const noexcept { return 2 * factors + integer_bytes(); }
};

inline constexpr gguf_form gguf_forms[] = {{0, dtype::f32, 0},  {1, dtype::f16, 0},  {2, dtype::u8, 1},
                                           {3, dtype::u8, 2},   {8, dtype::i8, 1},   {24, dtype::i8, 0},
                                           {25, dtype::i16, 0}, {26, dtype::i32, 0}, {27, dtype::i64, 0},
                                           {28, dtype::f64, 0}, {30, dtype::bf16, 0}};

/// Q4_1 takes its nibbles as they are, and not less 8.
inline constexpr std::int8_t q4_1_zero_point = -8;

inline namespace TENLAY_ISA_KEY {

constexpr const gguf_form* gguf_form_of(std::uint32_t type) noexcept {
  for (const gguf_form& form : gguf_forms) {
    if (form.type == type) return &form;
  }
  return nullptr;
}

/// 0 for a type that tenlay does not take. @pre no size is negative.
constexpr result<index_t> gguf_bytes(std::uint32_t type, const dims& sizes) noexcept {
  const gguf_form* const form = gguf_form_of(type);
  if (form == nullptr) return index_t{0};
  if (form->factors > 0 && (sizes.empty() || sizes[sizes.size() - 1] % 32 != 0))
    return status(errc::bad_format, "its rows are not whole blocks of 32");
  checked count = 1;
  for (const std::int64_t size : sizes) count = count * size;
  const checked bytes =
      form->factors > 0 ? checked(count.value() / 32) * form->block_bytes() : count * size_of(form->element);
  if (count.overflowed() || bytes.overflowed()) return status(errc::bad_format, "its size overflows");
  return bytes.value();
}

}  // namespace TENLAY_ISA_KEY
}  // namespace detail

/// It points into the file's bytes. For a type that tenlay cannot compute, its views fail with `errc::unsupported`,
/// and that status's subject is the type's name.
struct gguf_tensor {
  std::string_view name;
  std::uint32_t type = 0;  ///< ggml's number for it.
  dims sizes;              ///< Outermost first, as in NumPy, so out,in for a linear layer.
  const void* data = nullptr;

  /// Such as "Q4_0".
  TENLAY_KEYED constexpr const char* type_name() const noexcept {
    return type < sizeof(detail::gguf_type_names) / sizeof(const char*) ? detail::gguf_type_names[type]
                                                                        : "an unknown type";
  }

  /// Whether it is Q4_0, Q4_1 or Q8_0.
  TENLAY_KEYED constexpr bool is_quantized() const noexcept {
    const detail::gguf_form* const form = detail::gguf_form_of(type);
    return form != nullptr && form->factors > 0;
  }

  /// Of floats or of plain integers.
  TENLAY_KEYED result<any_const_view> as_view() const noexcept {
    TENLAY_TRY(check_form(false));
    return any_const_view::from_dim_order(data, detail::gguf_form_of(type)->element, sizes,
                                          contiguous_order(sizes.size()));
  }

  /// Of a matrix that `is_quantized`.
  TENLAY_KEYED result<quantized_matrix> as_quantized() const noexcept {
    TENLAY_TRY(check_form(true));
    TENLAY_TRY(detail::check_rank(sizes.size(), 2));
    if (data == nullptr) return status(errc::shape_mismatch, "has no elements");
    const detail::gguf_form& form = *detail::gguf_form_of(type);
    const dims blocks{sizes[0], sizes[1] / 32};
    const index_t step = form.block_bytes();
    const auto factor = [&](index_t which) {
      return any_const_view(detail::unchecked, static_cast<const std::byte*>(data) + 2 * which, dtype::f16, blocks,
                            {blocks[1] * step / 2, step / 2});
    };
    quantized_matrix made{{detail::unchecked,
                           factor(form.factors).data(),
                           form.element,
                           {blocks[0], blocks[1], form.integer_bytes()},
                           {blocks[1] * step, step, 1}},
                          factor(0)};
    made.order = nibble_order::halves;
    if (form.factors == 2) {
      made.offsets = factor(1);
      made.zero_points = {detail::unchecked, &detail::q4_1_zero_point, dtype::i8, blocks, {0, 0}};
    }
    TENLAY_TRY(made.scales.check());
    return made;
  }

 private:
  TENLAY_KEYED constexpr status check_form(bool quantized) const noexcept {
    if (detail::gguf_form_of(type) == nullptr)
      return status(errc::unsupported, "tenlay cannot compute this type; it takes Q4_0, Q4_1, Q8_0, F32, F16 and BF16")
          .about(type_name());
    if (is_quantized() == quantized) return {};
    return status(errc::dtype_mismatch, quantized ? "is not quantized" : "is quantized").about(type_name());
  }
};

}  // namespace tenlay
