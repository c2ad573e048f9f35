#include <tenlay/interop/dlpack.hpp>
#include <tenlay/layout.hpp>

#include <memory>
#include <utility>

#include "tests/support/expect.hpp"

using namespace tenlay;
using testing::must;

namespace {

struct foreign_tensor {
  float data[8] = {0, 1, 2, 3, 4, 5, 6, 7};
  std::int64_t shape[2] = {2, 3};
  DLManagedTensorVersioned managed{
      {1, 0}, nullptr, nullptr, 0, {data, {kDLCPU, 0}, 2, {kDLFloat, 32, 1}, shape, nullptr, 8}};
};

template <class Spoil>
result<any_view> import_spoiled(Spoil spoil) {
  foreign_tensor tensor;
  spoil(tensor.managed.dl_tensor);
  return from_dlpack(tensor.managed);
}

}  // namespace

TEST_CASE("null DLPack strides mean row-major, from the byte offset") {
  foreign_tensor tensor;
  const any_view imported = must(from_dlpack(tensor.managed));
  CHECK(imported.dim_order() == dims{0, 1});
  CHECK(must(imported.as<view<float, extents<2, 3>>>())(1, 0) == 5);

  std::int64_t strides[2] = {1, 2};
  tensor.managed.dl_tensor.strides = strides;
  CHECK(to_string(must(from_dlpack(tensor.managed.dl_tensor))) == "f32[2,3] no order, strides [1,2]");
}

TEST_CASE("a read-only DLPack tensor gives only a const view, and a const view a read-only tensor") {
  const bf16 values[6] = {};
  DLManagedTensorVersioned* const exported = must(to_dlpack(make_view<order<1, 0>>(values, 2, 3)));
  CHECK((exported->dl_tensor.dtype.code == kDLBfloat && exported->dl_tensor.dtype.bits == 16));
  CHECK_REFUSED(from_dlpack(*exported), read_only, "from_dlpack_const");
  CHECK(to_string(must(from_dlpack_const(*exported))) == "bf16[2,3] no order, strides [1,2]");
  exported->deleter(exported);
}

TEST_CASE("an exported tensor keeps its elements alive until the deleter runs") {
  auto owner = std::make_shared<int>(7);
  const std::weak_ptr<int> watcher = owner;
  const view<int, extents<>> scalar(owner.get());
  DLManagedTensor* const legacy = must(to_dlpack<DLManagedTensor>(scalar, std::move(owner)));
  CHECK((!watcher.expired() && must(from_dlpack(*legacy)).data() == scalar.data()));
  legacy->deleter(legacy);
  CHECK(watcher.expired());

  DLManagedTensorVersioned* const owning = must(to_dlpack(must(any_tensor::create(dtype::c128, {2, 2}, {1, 0}))));
  CHECK(to_string(must(from_dlpack(*owning))) == "c128[2,2] no order, strides [1,2]");
  static_cast<double*>(owning->dl_tensor.data)[7] = 1;
  owning->deleter(owning);
}

TEST_CASE("a DLPack tensor that cannot be viewed is refused with its cause") {
  CHECK_REFUSED(import_spoiled([](DLTensor& t) { t.device.device_type = kDLCUDA; }), unsupported,
                "other than the CPU (got 2)");
  CHECK_REFUSED(import_spoiled([](DLTensor& t) { t.dtype.lanes = 4; }), unsupported, "vector");
  CHECK_REFUSED(import_spoiled([](DLTensor& t) { t.dtype = {kDLInt, 4, 1}; }), unsupported, "no dtype");
  CHECK_REFUSED(import_spoiled([](DLTensor& t) { t.byte_offset = 2; }), misaligned, "aligned");
  CHECK_REFUSED(import_spoiled([](DLTensor& t) { t.byte_offset = UINT64_MAX; }), overflow, "byte offset");
  CHECK_REFUSED(import_spoiled([](DLTensor& t) { t.shape = nullptr; }), null_pointer, "sizes");
  CHECK_REFUSED(import_spoiled([](DLTensor& t) { t.data = nullptr; }), null_pointer, "data");
  CHECK_REFUSED(import_spoiled([](DLTensor& t) { t.ndim = -1; }), invalid_argument, "rank is negative");

  foreign_tensor future;
  future.managed.version.major = 2;
  CHECK_REFUSED(from_dlpack_const(future.managed), unsupported, "expected 1, got 2");
  CHECK_REFUSED(to_dlpack(any_view()), null_pointer, "null");
}

TEST_CASE("a DLPack tensor with no elements has no data pointer") {
  float values[6] = {};
  DLManagedTensorVersioned* const empty = must(to_dlpack(make_view<contiguous<2>>(values, 0, 3)));
  CHECK(empty->dl_tensor.data == nullptr);
  CHECK(must(from_dlpack(*empty)).sizes() == dims{0, 3});
  empty->deleter(empty);
}
