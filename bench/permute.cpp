// Permuted copies between dense tensors, beside oneDNN's reorder, Eigen's shuffle, a plain loop and memcpy.
#include <tenlay/interop/openmp.hpp>
#include <tenlay/tenlay.hpp>

#include <algorithm>
#include <cstring>
#include <map>

#include "bench/harness.hpp"
#include "bench/peers.hpp"
#include "bench/permute_loops.hpp"
#include "support/must.hpp"

namespace {

using support::must;
using tenlay::dims;
using tenlay::dtype;

struct permute_shape {
  explicit permute_shape(const bench::workload& row)
      : sizes(row.numbers("shape", 'x', 1)), permutation(row.numbers("perm", ',', 0)), count(row.count(sizes)) {
    const std::map<tenlay::index_t, dtype> types{
        {1, dtype::u8}, {2, dtype::u16}, {4, dtype::f32}, {8, dtype::f64}, {16, dtype::c128}};
    const auto found = types.find(row.number("elem_bytes"));
    if (found == types.end()) throw std::runtime_error(row.where() + ": elem_bytes must be 1, 2, 4, 8 or 16");
    type = found->second;
    must(tenlay::check_dim_order(permutation, sizes.size()), row.where() + ": perm");
  }

  dims sizes, permutation;
  std::size_t count;
  dtype type = dtype::u8;
};

class permute_problem : public bench::problem {
 public:
  explicit permute_problem(const permute_shape& shape)
      : element_(static_cast<std::size_t>(tenlay::size_of(shape.type))),
        from_(shape.count * element_),
        to_(from_.size()),
        source_(must(tenlay::any_const_view::from_dim_order(from_.data(), shape.type, shape.sizes,
                                                            tenlay::contiguous_order(shape.sizes.size())))),
        destination_(must(tenlay::any_view::from_dim_order(to_.data(), shape.type, shape.sizes, shape.permutation))) {
    // As floats these are all normal, so a peer that moves them through float registers is not slowed or changed.
    std::uint32_t state = 1;
    for (std::uint8_t& byte : from_) {
      state = state * 1664525U + 1013904223U;
      byte = static_cast<std::uint8_t>(1 + (state >> 16U) % 126);
    }
  }

  double work() const override { return static_cast<double>(from_.size()); }

  bench::prepared prepare(const std::string& contender) override {
    if (contender == "oneDNN") return bench::onednn_reorder(source_, destination_);
    const bench::permute_operands operands{source_.sizes(), destination_.dim_order(), element_, from_.data(),
                                           to_.data()};
    if (contender == "Eigen") return bench::eigen_shuffle(operands);
    if (contender == "loop") return bench::plain_loop(operands);
    if (contender == "planning")
      return {[this] { must(tenlay::copy_plan::create(source_, destination_).status()); }, ""};
    if (contender == "memcpy") return {[this] { std::memcpy(to_.data(), from_.data(), from_.size()); }, ""};
    if (contender == "one-shot") return {[this] { must(tenlay::copy(source_, destination_)); }, ""};
    const tenlay::copy_plan plan = must(tenlay::copy_plan::create(source_, destination_));
    if (contender == "2 threads") {
      const tenlay::openmp_pool pool(2);
      if (pool.concurrency() != 2) return {};
      return {[this, plan, pool] { must(plan.run(from_.data(), to_.data(), pool)); }, ""};
    }
    return {[this, plan] { must(plan.run(from_.data(), to_.data())); }, std::string(plan.kernel_name())};
  }

  void clear_output() override { std::fill(to_.begin(), to_.end(), 0); }

  bool output_is_right() const override {
    std::vector<tenlay::index_t> position(static_cast<std::size_t>(source_.rank()));
    tenlay::index_t* const at = position.data();
    tenlay::index_t offset = 0;
    for (std::size_t i = 0; i < from_.size(); i += element_) {
      if (std::memcmp(&from_[i], &to_[static_cast<std::size_t>(offset) * element_], element_) != 0) return false;
      for (int axis = source_.rank() - 1; axis >= 0; --axis) {
        offset += destination_.stride(axis);
        if (++at[axis] < source_.size(axis)) break;
        offset -= at[axis] * destination_.stride(axis);
        at[axis] = 0;
      }
    }
    return true;
  }

 private:
  std::size_t element_;
  bench::array<std::uint8_t> from_, to_;
  tenlay::any_const_view source_;
  tenlay::any_view destination_;
};

}  // namespace

int main(int argc, char** argv) {
  using bench::role;
  return bench::run(argc, argv, [] {
    return bench::family{"permute",
                         "GB/s copied",
                         {{"tenlay", role::ours},
                          {"one-shot", role::ours},
                          {"2 threads", role::ours},
                          {"planning", role::overhead},
                          {"oneDNN", role::peer},
                          {"Eigen", role::peer},
                          {"loop", role::peer},
                          {"memcpy", role::limit}},
                         bench::parse_as<permute_shape, permute_problem>};
  });
}
