#pragma once

#include "tenlay/kernels/gemm_bf16.hpp"
#include "tenlay/kernels/unaligned.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace scalar {

inline constexpr index_t gemm_panel = 8;

inline void widen_row(const bf16* row, index_t count, std::byte* staged) noexcept {
  for (index_t k = 0; k < count; ++k) write(staged + 4 * k, static_cast<float>(row[k]));
  if (count % 2 != 0) write(staged + 4 * count, 0.0F);
}

inline void narrow_row(const float* sums, index_t count, bf16* out) noexcept {
  for (index_t i = 0; i < count; ++i) out[i] = bf16(sums[i]);
}

inline void multiply(const gemm_block& block) noexcept {
  for (index_t panel = 0; panel < block.panels; ++panel) {
    for (index_t r = 0; r < block.rows; ++r) {
      const std::byte* a = block.a + r * gemm_staged_pitch;
      const bf16* b = block.b + panel * block.pairs * 2 * gemm_panel;
      float sums[gemm_panel];
      std::memcpy(sums, block.start + r * block.start_stride + panel * gemm_panel, sizeof(sums));
      for (index_t pair = 0; pair < block.pairs; ++pair, a += 8, b += 2 * gemm_panel) {
        for (index_t c = 0; c < gemm_panel; ++c) {
          sums[c] += read<float>(a) * static_cast<float>(b[2 * c]);
          sums[c] += read<float>(a + 4) * static_cast<float>(b[2 * c + 1]);
        }
      }
      std::memcpy(block.sums + r * block.sums_stride + panel * gemm_panel, sums, sizeof(sums));
    }
  }
}

inline constexpr gemm_kernel gemm_bf16{"gemm_bf16_scalar", isa::scalar, gemm_kind::bf16, 1,
                                       gemm_panel,         widen_row,   multiply,        narrow_row};

}  // namespace scalar
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
