#pragma once

#include "tenlay/core/detail/unaligned.hpp"
#include "tenlay/kernels/gemm/contract.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace scalar {

inline constexpr index_t gemm_panel = 8;

/// Staging for kernels that multiply bf16 as it is.
inline void copy_row(const bf16* row, index_t count, std::byte* staged) noexcept {
  copy_bytes(staged, row, 2 * count);
  write(staged + 2 * count, bf16::from_bits(0));
}

inline void widen_row(const bf16* row, index_t count, std::byte* staged) noexcept {
  for (index_t k = 0; k < count; ++k) write(staged + 4 * k, static_cast<float>(row[k]));
  if (count % 2 != 0) write(staged + 4 * count, 0.0F);
}

inline void narrow_row(const float* sums, index_t count, bf16* out) noexcept {
  for (index_t i = 0; i < count; ++i) write(out + i, bf16(read<float>(sums + i)));
}

inline void scale_row(float* sums, index_t count, const float* addend, const gemm_params& params) noexcept {
  for (index_t i = 0; i < count; ++i) {
    const float scaled = params.alpha * sums[i];
    sums[i] = clamped_float(addend == nullptr ? scaled : scaled + params.beta * addend[i], params.clamp.low,
                            params.clamp.high);
  }
}

inline void pack_pairs(const void* rows, index_t stride, index_t pairs, index_t panels, std::byte* to) noexcept {
  const auto* const b = static_cast<const bf16*>(rows);
  auto* packed = bytes_as<bf16>(to);
  for (index_t panel = 0; panel < panels; ++panel) {
    for (index_t pair = 0; pair < pairs; ++pair) {
      for (index_t c = panel * gemm_panel; c < (panel + 1) * gemm_panel; ++c) {
        *packed++ = b[2 * pair * stride + c];
        *packed++ = b[(2 * pair + 1) * stride + c];
      }
    }
  }
}

inline void dot_pairs(const gemm_dots& dots) noexcept {
  for (index_t c = 0; c < dots.columns; ++c) {
    for (index_t r = 0; r < dots.rows; ++r) {
      const bf16* const a = bytes_as<const bf16>(dots.a + r * dots.a_pitch);
      const bf16* const b = bytes_as<const bf16>(dots.b + c * dots.b_pitch);
      float sum = dots.start[c];
      for (index_t k = 0; k < dots.depth_bytes / 2; ++k) sum += static_cast<float>(a[k]) * static_cast<float>(b[k]);
      dots.sums[r * dots.sums_stride + c] = sum;
    }
  }
}

inline void multiply_pairs(const gemm_block& block) noexcept {
  for (index_t panel = 0; panel < block.panels; ++panel) {
    for (index_t r = 0; r < block.rows; ++r) {
      const std::byte* a = block.a + r * gemm_staged_pitch;
      const bf16* b = bytes_as<const bf16>(block.b) + panel * block.steps * 2 * gemm_panel;
      float sums[gemm_panel];
      std::memcpy(sums, block.start + r * block.start_stride + panel * gemm_panel, sizeof(sums));
      for (index_t pair = 0; pair < block.steps; ++pair, a += 8, b += 2 * gemm_panel) {
        for (index_t c = 0; c < gemm_panel; ++c) {
          sums[c] += read<float>(a) * static_cast<float>(b[2 * c]);
          sums[c] += read<float>(a + 4) * static_cast<float>(b[2 * c + 1]);
        }
      }
      std::memcpy(block.sums + r * block.sums_stride + panel * gemm_panel, sums, sizeof(sums));
    }
  }
}

inline constexpr gemm_kernel gemm_bf16{"gemm_bf16_scalar", isa::scalar, gemm_kind::bf16,      1,
                                       gemm_panel,         widen_row,   multiply_pairs,       pack_pairs,
                                       dot_pairs,          scale_row,   {nullptr, narrow_row}};

}  // namespace scalar
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
