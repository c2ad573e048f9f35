#include "bench/permute_loops.hpp"

#include <complex>
#include <cstdint>

#ifdef TENLAY_WITH_EIGEN
#include <unsupported/Eigen/CXX11/Tensor>
#endif

namespace bench {
namespace {

/// In the destination's order.
struct loops {
  int rank;
  std::int64_t sizes[tenlay::max_rank], source_strides[tenlay::max_rank];
};

template <class T>
T* copy_from_axis(const loops& nest, int axis, const T* __restrict from, T* __restrict to) {
  const std::int64_t size = nest.sizes[axis];
  const std::int64_t stride = nest.source_strides[axis];
  if (axis + 2 < nest.rank) {
    for (std::int64_t i = 0; i < size; ++i) to = copy_from_axis(nest, axis + 1, from + i * stride, to);
    return to;
  }
  const std::int64_t inner_size = nest.sizes[axis + 1];
  const std::int64_t inner_stride = nest.source_strides[axis + 1];
  for (std::int64_t i = 0; i < size; ++i) {
    for (std::int64_t j = 0; j < inner_size; ++j) *to++ = from[i * stride + j * inner_stride];
  }
  return to;
}

template <class T>
prepared loop_over(const permute_operands& permute) {
  loops nest{permute.sizes.size() < 2 ? 2 : permute.sizes.size(), {1, 1}, {}};
  for (int i = 0; i < permute.sizes.size(); ++i) {
    nest.sizes[i] = permute.sizes[permute.permutation[i]];
    nest.source_strides[i] = 1;
    for (std::int64_t axis = permute.permutation[i] + 1; axis < permute.sizes.size(); ++axis)
      nest.source_strides[i] *= permute.sizes[axis];
  }
  return {[=] { copy_from_axis(nest, 0, static_cast<const T*>(permute.source), static_cast<T*>(permute.destination)); },
          ""};
}

template <class T, int Rank = 2>
prepared shuffle_of([[maybe_unused]] const permute_operands& permute) {
#ifdef TENLAY_WITH_EIGEN
  if constexpr (Rank <= 6) {
    if (permute.sizes.size() != Rank) return shuffle_of<T, Rank + 1>(permute);
    Eigen::DSizes<Eigen::Index, Rank> from_sizes;
    Eigen::DSizes<Eigen::Index, Rank> to_sizes;
    Eigen::DSizes<Eigen::Index, Rank> axes;
    for (int i = 0; i < Rank; ++i) {
      const auto at = static_cast<std::size_t>(i);
      from_sizes[at] = permute.sizes[i];
      axes[at] = permute.permutation[i];
      to_sizes[at] = permute.sizes[axes[at]];
    }
    const auto run = [=] {
      using tensor = Eigen::Tensor<T, Rank, Eigen::RowMajor>;
      Eigen::TensorMap<tensor>(static_cast<T*>(permute.destination), to_sizes) =
          Eigen::TensorMap<const tensor>(static_cast<const T*>(permute.source), from_sizes).shuffle(axes);
    };
    return {run, std::to_string(EIGEN_WORLD_VERSION) + "." + std::to_string(EIGEN_MAJOR_VERSION)};
  }
#endif
  return {};
}

}  // namespace

prepared plain_loop(const permute_operands& permute) {
  switch (permute.element_bytes) {
    case 1: return loop_over<std::uint8_t>(permute);
    case 2: return loop_over<std::uint16_t>(permute);
    case 4: return loop_over<float>(permute);
    case 8: return loop_over<double>(permute);
    default: return loop_over<std::complex<double>>(permute);
  }
}

prepared eigen_shuffle(const permute_operands& permute) {
  switch (permute.element_bytes) {
    case 1: return shuffle_of<std::uint8_t>(permute);
    case 2: return shuffle_of<std::uint16_t>(permute);
    case 4: return shuffle_of<float>(permute);
    default: return {};
  }
}

}  // namespace bench
