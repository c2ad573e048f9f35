// Owning tensors, and for_each.
#include <tenlay/ops/copy.hpp>
#include <tenlay/tensor.hpp>

#include <memory>
#include <memory_resource>
#include <utility>
#include <vector>

#include "tests/support/expect.hpp"
#include "tests/support/fenced.hpp"

using namespace tenlay;
using testing::must;

namespace {

constexpr int transposed_sum() {
  fixed_tensor<int, extents<2, 3>> rows;
  fixed_tensor<int, extents<2, 3>, order<1, 0>> columns;
  int next = 0;
  const bool filled = for_each([&](int& value) { value = next++; }, rows.view()).ok();
  const bool added = for_each([](int& to, int from) { to += from; }, columns.view(), flip<1>(rows.view())).ok();
  const auto duplicate = columns;
  return filled && added ? duplicate(1, 0) : -1;
}

/// Neither default-constructible nor assignable.
struct budget_allocator {
  std::size_t& left;

  int* allocate(std::size_t count) const {
    if (count > left) return nullptr;
    left -= count;
    return std::allocator<int>().allocate(count);
  }
  void deallocate(int* data, std::size_t count) const {
    left += count;
    std::allocator<int>().deallocate(data, count);
  }
};

}  // namespace

static_assert(transposed_sum() == 5);
static_assert(sizeof(fixed_tensor<short, extents<2, 3>>) == 6 * sizeof(short));

TEST_CASE("for_each walks the first view in the order of its addresses") {
  int data[24] = {};
  const auto addresses_in = [](const auto& first) {
    std::vector<const int*> seen;
    int other[24] = {};
    const auto partner = view<int, dextents<3>>(other, first.size(0), first.size(1), first.size(2));
    must(for_each([&](int& a, int& b) { seen.push_back(&a), b = a = static_cast<int>(seen.size()); }, first, partner));
    CHECK(partner(1, 0, 1) == first(1, 0, 1));
    return seen;
  };
  const auto dense = make_view<order<2, 0, 1>>(data, 2, 3, 4);
  for (const auto& seen :
       {addresses_in(dense), addresses_in(permute<2, 0, 1>(dense)), addresses_in(flip<1>(flip<2>(dense)))}) {
    REQUIRE(seen.size() == 24);
    for (std::size_t i = 0; i < seen.size(); ++i) CHECK(seen[i] == data + i);
  }
}

TEST_CASE("for_each refuses bad views before calling anything") {
  int data[6] = {};
  int calls = 0;
  const auto count = [&](auto&... /*values*/) { ++calls; };
  const auto matrix = make_view<contiguous<2>>(data, 2, 3);
  CHECK_REFUSED(for_each(count, matrix, transpose(matrix)), shape_mismatch, "axis 0, expected 2, got 3");
  CHECK_REFUSED(for_each(count, matrix, decltype(matrix)(nullptr, 2, 3)), null_pointer, "null");
  CHECK_REFUSED(for_each(count, decltype(matrix)(data, -2, -3)), invalid_argument, "negative");
  CHECK_REFUSED(for_each(count, decltype(matrix)(data, PTRDIFF_MAX, 3)), overflow, "element count");
  CHECK(for_each(count, decltype(matrix)(nullptr, 0, 3)).ok());
  CHECK(calls == 0);
  CHECK((for_each(count, view<int, extents<>>(data)).ok() && calls == 1));
}

TEST_CASE("a tensor starts as zeros, and passes to operators") {
  auto image = must(tensor<float, extents<dynamic, 3, 2, 2>, nhwc>::create(1));
  CHECK(image(0, 2, 1, 1) == 0);
  image(0, 1, 0, 0) = 4;
  fixed_tensor<float, extents<1, 3, 2, 2>> planar;
  must(copy(image, planar));
  CHECK(planar.view().data()[4] == 4);
  CHECK_REFUSED(decltype(image)::create(-1), invalid_argument, "negative");
  CHECK_REFUSED(decltype(image)::create(PTRDIFF_MAX / 13), overflow, "byte count");
}

TEST_CASE("a tensor gives back all that it took from its allocator") {
  using matrix = tensor<int, dextents<2>, contiguous<2>, budget_allocator>;
  std::size_t left = 13;
  {
    matrix first = must(matrix::create(dextents<2>(2, 3), {left}));
    first(1, 2) = 7;
    matrix second = must(first.clone());
    CHECK((second(1, 2) == 7 && second.view().data() != first.view().data() && left == 1));
    CHECK_REFUSED(first.clone(), out_of_memory, "got 6");
    second = std::move(first);
    CHECK((second(1, 2) == 7 && left == 7));
    // NOLINTNEXTLINE(bugprone-use-after-move, clang-analyzer-cplusplus.Move): that is the test.
    CHECK_REFUSED(first.clone(), null_pointer, "moved from");
    CHECK(must(matrix::create(dextents<2>(0, 3), {left})).clone().ok());
  }
  CHECK(left == 13);
}

TEST_CASE("a tensor takes a standard allocator") {
  alignas(int) char arena[64];
  std::pmr::monotonic_buffer_resource resource(arena, sizeof(arena));
  auto vector =
      must(tensor<int, extents<4>, contiguous<1>, std::pmr::polymorphic_allocator<int>>::create({}, &resource));
  CHECK(static_cast<void*>(vector.view().data()) == arena);
}

TEST_CASE("an any_tensor lives in the caller's memory or its own") {
  const testing::fenced_bytes memory(must(any_tensor::storage_bytes(dtype::f16, {3, 5})));
  any_tensor lent = must(any_tensor::create(dtype::f16, {3, 5}, {1, 0}, memory.as<storage>()));
  CHECK((memory.untouched() && lent.view().strides() == dims{1, 3}));
  any_tensor own = must(any_tensor::create(dtype::f16, {3, 5}, {0, 1}));
  CHECK(copy(lent, own).ok());
  CHECK_REFUSED(any_tensor::create(dtype::f32, {3, 5}, {1, 0}, memory.as<storage>()), short_buffer, "storage");
  CHECK_REFUSED(any_tensor::create(dtype::f32, {3, 5}, {1, 1}), invalid_argument, "dim order");
  CHECK_REFUSED(copy(any_tensor(), own), null_pointer, "source");
}
