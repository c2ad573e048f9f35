#include "tests/support/test_tensor.hpp"

#include <algorithm>
#include <numeric>

#include "support/must.hpp"

namespace testing {
namespace {

std::vector<std::size_t> byte_offsets(const layout& where, std::size_t element_size) {
  shape offsets{0};
  for (std::size_t axis = 0; axis < where.sizes.size(); ++axis) {
    shape longer;
    for (const std::int64_t outer : offsets) {
      for (std::int64_t i = 0; i < where.sizes[axis]; ++i) longer.push_back(outer + i * where.strides[axis]);
    }
    offsets = longer;
  }
  const std::int64_t lowest = offsets.empty() ? 0 : *std::min_element(offsets.begin(), offsets.end());
  std::vector<std::size_t> bytes;
  for (const std::int64_t offset : offsets) bytes.push_back(static_cast<std::size_t>(offset - lowest) * element_size);
  return bytes;
}

shape row_major(std::size_t rank) {
  shape order(rank);
  std::iota(order.begin(), order.end(), 0);
  return order;
}

}  // namespace

layout dense(const shape& sizes, shape order) {
  if (order.empty()) order = row_major(sizes.size());
  layout where{sizes, sizes};
  std::int64_t stride = 1;
  for (std::size_t i = order.size(); i-- > 0;) {
    where.strides[static_cast<std::size_t>(order[i])] = stride;
    stride *= std::max<std::int64_t>(sizes[static_cast<std::size_t>(order[i])], 1);
  }
  return where;
}

layout random_layout(random_source& random, const shape& sizes, bool broadcasts) {
  shape order = row_major(sizes.size());
  for (std::size_t i = order.size(); i > 1; --i) std::swap(order[i - 1], order[random.below(i)]);
  if (random.one_in(2)) return dense(sizes, order);

  layout where{sizes, sizes};
  std::int64_t stride = random.one_in(6) ? 2 : 1;
  for (const std::int64_t next : order) {
    const auto axis = static_cast<std::size_t>(next);
    where.strides[axis] = random.one_in(5) ? -stride : stride;
    if (broadcasts && random.one_in(6)) where.strides[axis] = 0;
    // The stride of a size-1 axis means nothing, so it must not be used.
    if (sizes[axis] == 1 && random.one_in(2))
      where.strides[axis] = random.pick<std::int64_t>({0, PTRDIFF_MAX, PTRDIFF_MIN});
    stride = stride * std::max<std::int64_t>(sizes[axis], 1) + (random.one_in(3) ? random.between(1, 5) : 0);
  }
  return where;
}

layout likely_layout(random_source& random, const shape& sizes, bool broadcasts) {
  return random.one_in(2) ? dense(sizes) : random_layout(random, sizes, broadcasts);
}

layout likely_image_layout(random_source& random, const shape& sizes, bool broadcasts) {
  return sizes.size() == 4 && random.one_in(2) ? dense(sizes, {0, 2, 3, 1}) : likely_layout(random, sizes, broadcasts);
}

tenlay::dims shuffled_axes(random_source& random, int rank) {
  tenlay::dims axes = as_dims(row_major(static_cast<std::size_t>(rank)));
  for (int i = 1; i < rank; ++i) std::swap(axes[i], axes[random.between(0, i)]);
  return axes;
}

int8s random_int8s(random_source& random, std::size_t count) {
  const bool extreme = random.one_in(4);
  int8s values(count);
  for (std::int8_t& value : values)
    value = static_cast<std::int8_t>(extreme ? random.pick({-128, 127}) : random.between(-128, 127));
  return values;
}

std::string describe(const layout& where) {
  std::string text = "sizes";
  for (const std::int64_t size : where.sizes) text += " " + std::to_string(size);
  text += ", strides";
  for (const std::int64_t stride : where.strides) text += " " + std::to_string(stride);
  return text;
}

test_tensor::test_tensor(tenlay::dtype type, const layout& where, flush side)
    : element_size_(static_cast<std::size_t>(tenlay::size_of(type))),
      offsets_(byte_offsets(where, element_size_)),
      memory_(offsets_.empty() ? 0 : *std::max_element(offsets_.begin(), offsets_.end()) + element_size_, side),
      view_(support::must(tenlay::any_view::from_strides(offsets_.empty() ? nullptr : element(0), type,
                                                         {where.sizes.data(), where.sizes.size()},
                                                         {where.strides.data(), where.strides.size()}))) {}

void test_tensor::fill_with_noise(random_source& random) const {
  for (std::size_t i = 0; i < memory_.size(); ++i) memory_.data()[i] = static_cast<unsigned char>(random.bits());
}

bool test_tensor::gaps_untouched() const {
  std::vector<unsigned char> bytes(memory_.data(), memory_.data() + memory_.size());
  for (const std::size_t offset : offsets_) std::memset(&bytes[offset], fenced_bytes::poison, element_size_);
  return std::all_of(bytes.begin(), bytes.end(), [](unsigned char byte) { return byte == fenced_bytes::poison; });
}

}  // namespace testing
