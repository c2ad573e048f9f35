#include "tests/support/tiers.hpp"

#include <catch2/catch_test_macros.hpp>
#include <tenlay/engine/all.hpp>

#include <memory>
#include <optional>

#include "tests/support/watched.hpp"

namespace testing {
namespace {

const tier* current_tier = nullptr;

const kernel_rows& active_rows() {
  static const kernel_rows shipped = shipped_rows();
  return current_tier == nullptr ? shipped : current_tier->rows;
}

template <class Kernel>
void add_rows(const std::vector<Kernel>& from, tenlay::isa needs, std::vector<Kernel>& to) {
  for (Kernel row : from) {
    if (row.needs != needs) continue;
    row.needs = tenlay::isa::scalar;
    to.push_back(row);
  }
}

void add_rows(const kernel_rows& from, tenlay::isa needs, kernel_rows& to) {
  for_each_family([&](family /*kind*/, auto member) { add_rows(from.*member, needs, to.*member); });
}

/// Of one family, or of all.
std::size_t row_count(const kernel_rows& rows, std::optional<family> wanted = {}) {
  std::size_t count = 0;
  for_each_family(
      [&](family kind, auto member) { count += wanted.value_or(kind) == kind ? (rows.*member).size() : 0; });
  return count;
}

std::vector<tier> find_tiers() {
  std::vector<tier> found;
  for (const bool emulated : {false, true}) {
    for (const tenlay::isa isa : tenlay::all_isas) {
      if (!emulated && !tenlay::cpu_has(isa)) continue;
      tier next{std::string(tenlay::name_of(isa)) + (emulated ? " (emulated)" : ""), isa, emulated, {}};
      if (!emulated) add_rows(shipped_rows(), isa, next.rows);
#ifndef TENLAY_CROSS_TESTS
      if (emulated) add_rows(emulated_rows(), isa, next.rows);
      if (emulated) add_rows(emulated_avx_vnni_rows(), isa, next.rows);
#endif
      if (row_count(next.rows) == 0) continue;
      if (isa != tenlay::isa::scalar) add_rows(shipped_rows(), tenlay::isa::scalar, next.rows);
      next.rows = watched(next.rows);
      found.push_back(next);
    }
  }
  return found;
}

template <class Kernel>
tenlay::detail::kernel_list<Kernel> as_list(const std::vector<Kernel>& rows) {
  return {rows.data(), rows.size()};
}

}  // namespace

const std::vector<tier>& tiers() {
  static const std::vector<tier> found = find_tiers();
  return found;
}

void for_each_tier(family kind, const std::function<void(const tier&)>& body) {
  const std::shared_ptr<void> restore(nullptr, [](void* /*none*/) { current_tier = nullptr; });
  const tier& scalar = tiers().front();
  for (const tier& next : tiers()) {
    if (&next != &scalar && row_count(next.rows, kind) == row_count(scalar.rows, kind)) continue;
    INFO("tier " << next.name);
    current_tier = &next;
    body(next);
  }
}

}  // namespace testing

namespace tenlay::detail {

kernel_list<transpose_kernel> transpose_kernels() noexcept {
  return testing::as_list(testing::active_rows().transpose);
}
kernel_list<transpose_kernel> byte_transpose_kernels() noexcept { return transpose_kernels(); }
kernel_list<conv_kernel> conv_kernels() noexcept { return testing::as_list(testing::active_rows().conv); }
kernel_list<small_conv_kernel> small_conv_kernels() noexcept {
  return testing::as_list(testing::active_rows().small_conv);
}
kernel_list<convert_kernel> convert_kernels() noexcept { return testing::as_list(testing::active_rows().convert); }
kernel_list<gemm_kernel> gemm_kernels() noexcept { return testing::as_list(testing::active_rows().gemm); }
kernel_list<pool_kernel> pool_kernels() noexcept { return testing::as_list(testing::active_rows().pool); }
kernel_list<map_kernel> map_kernels() noexcept { return testing::as_list(testing::active_rows().map); }
kernel_list<dynamic_kernel> dynamic_kernels() noexcept { return testing::as_list(testing::active_rows().dynamic); }
kernel_list<reduce_kernel> reduce_kernels() noexcept { return testing::as_list(testing::active_rows().reduce); }
kernel_list<softmax_kernel> softmax_kernels() noexcept { return testing::as_list(testing::active_rows().softmax); }
kernel_list<layer_norm_kernel> layer_norm_kernels() noexcept {
  return testing::as_list(testing::active_rows().layer_norm);
}
kernel_list<float_conv_kernel> float_conv_kernels() noexcept {
  return testing::as_list(testing::active_rows().float_conv);
}
kernel_list<float_fold_kernel> float_fold_kernels() noexcept {
  return testing::as_list(testing::active_rows().float_fold);
}
kernel_list<float_map_kernel> float_map_kernels() noexcept {
  return testing::as_list(testing::active_rows().float_map);
}
kernel_list<resize_kernel> resize_kernels() noexcept { return testing::as_list(testing::active_rows().resize); }

}  // namespace tenlay::detail
