// Links ExecuTorch's runtime, so it is built with the cross-checks.
#include <tenlay/interop/executorch_backend.hpp>
// The header above comes first, to show that it stands alone.
#include <executorch/runtime/platform/runtime.h>
#include <catch2/catch_test_macros.hpp>
#include <tenlay/layout.hpp>
#include <tenlay/ops/linear_bf16.hpp>

#include <atomic>
#include <vector>

#include "support/must.hpp"
#include "tests/support/made_blob.hpp"

using namespace tenlay;
using executorch::aten::ScalarType;
using executorch::aten::Tensor;
using executorch::aten::TensorImpl;
using executorch::runtime::Error;
using executorch::runtime::KernelRuntimeContext;
using support::must;

TEST_CASE("a view keeps its dim order through ExecuTorch, even where strides cannot tell") {
  float values[2 * 3 * 4] = {};
  for (const index_t channels : {3, 1}) {
    const any_view image = make_view<nhwc>(values, 1, channels, 2, 4);
    executorch_tensor lent = must(to_executorch(image));
    const Tensor tensor = lent.handle();
    CHECK((tensor.scalar_type() == ScalarType::Float && tensor.size(1) == channels && tensor.numel() == 8 * channels));
    CHECK((tensor.dim_order()[3] == 1 && tensor.strides()[2] == 4 * channels));
    const any_view back = must(from_executorch(tensor));
    CHECK((back.data() == values && back.dim_order() == nhwc::axes && back.strides() == image.strides()));
  }
  executorch_tensor scalar = must(to_executorch(view<float, extents<>>(values)));
  CHECK(must(from_executorch_const(scalar.handle())).element_count() == 1);
}

TEST_CASE("what one side cannot describe is refused") {
  executorch::runtime::runtime_init();
  float values[6] = {};
  const any_view matrix = make_view<contiguous<2>>(values, 2, 3);
  CHECK(to_executorch(*slice(matrix, 1, 0, 2)).status().code() == errc::layout_mismatch);
  CHECK(to_executorch(*any_view::from_strides(values, dtype::f32, {6}, {1})).status().code() == errc::layout_mismatch);
  CHECK(to_executorch(make_view<contiguous<1>>(values, index_t{1} << 31U)).status().code() == errc::overflow);

  std::int32_t size = 6;
  TensorImpl float8(ScalarType::Float8_e4m3fn, 1, &size, values);
  CHECK(from_executorch(Tensor(&float8)).status().code() == errc::unsupported);
  TensorImpl orderless(ScalarType::Float, 1, &size, values);
  CHECK(from_executorch(Tensor(&orderless)).status().code() == errc::layout_mismatch);
  CHECK(detail::is_absent(must(from_executorch_const(std::optional<Tensor>()))));
}

TEST_CASE("a status fails the kernel with the nearest error") {
  executorch::runtime::runtime_init();
  for (const auto& [code, error] : {std::pair{errc::ok, Error::Ok},
                                    {errc::shape_mismatch, Error::InvalidArgument},
                                    {errc::dtype_mismatch, Error::InvalidType},
                                    {errc::unsupported, Error::NotSupported},
                                    {errc::out_of_memory, Error::MemoryAllocationFailed}}) {
    KernelRuntimeContext context;
    report_to_executorch(context, {code, "a test's own error"});
    CHECK(context.failure_state() == error);
  }
}

TEST_CASE("the pool runs each index once, and no worker twice at a time") {
  executorch::runtime::runtime_init();
  const executorch_pool pool;
  for (const index_t count : {0, 1, 2, 3, 1001}) {
    std::vector<std::atomic<int>> runs(static_cast<std::size_t>(count));
    std::vector<std::atomic<int>> busy(static_cast<std::size_t>(pool.concurrency()));
    const auto body = [&](int worker, index_t index) {
      runs.at(static_cast<std::size_t>(index)) += ++busy.at(static_cast<std::size_t>(worker));
      --busy[static_cast<std::size_t>(worker)];
    };
    pool.run(count, task(body));
    pool.with_team([&](const executor& team) { team.run(count, body); });
    CHECK(std::count(runs.begin(), runs.end(), 2) == count);
  }
}

TEST_CASE("a kernel takes its scratch from the temporary allocator, and leaves its output alone without it") {
  executorch::runtime::runtime_init();
  std::vector<bf16> ones(64, bf16(1.0F));
  float sums[2 * 8] = {};
  const linear_bf16 linear = must(linear_bf16::create(make_view<contiguous<2>>(ones.data(), 8, 8)));
  executorch_tensor input = must(to_executorch(make_view<contiguous<2>>(ones.data(), 2, 8)));
  const auto run = [&](std::uint32_t bytes, int rows) {
    std::vector<std::uint8_t> memory(bytes);
    executorch::runtime::MemoryAllocator allocator(bytes, memory.data());
    KernelRuntimeContext context(nullptr, bytes == 0 ? nullptr : &allocator);
    executorch_tensor output = must(to_executorch(make_view<contiguous<2>>(sums, rows, 8)));
    Tensor out = output.handle();
    return run_in_executorch(context, linear, input.handle(), out).code();
  };
  CHECK(run(0, 2) == errc::out_of_memory);
  CHECK(run(16, 2) == errc::out_of_memory);
  CHECK(run(1 << 20, 1) == errc::shape_mismatch);
  CHECK(sums[0] == 0);
  CHECK(run(1 << 20, 2) == errc::ok);
  CHECK(sums[15] == 8);
}

TEST_CASE("including the header registers a backend, whose arena is the temporary allocator's") {
  namespace runtime = executorch::runtime;
  runtime::runtime_init();
  REQUIRE(executorch_backend_registration == Error::Ok);
  const runtime::BackendInterface* const backend = runtime::get_backend_class("TenlayBackend");
  std::string blob = testing::made_blob("input x sizes=2,3\nadd y x x\noutput y\n");
  const auto scribble = [](void* /*context*/, void* data, std::size_t size) { std::memset(data, 0, size); };
  runtime::FreeableBuffer buffer(blob.data(), blob.size(), scribble);
  runtime::BackendInitContext starting(nullptr);
  const runtime::Result<void*> handle = backend->init(starting, &buffer, {});
  REQUIRE(handle.ok());
  CHECK(blob[0] == 0);

  float values[6] = {1, 2, 3, 4, 5, 6};
  float sums[6] = {};
  executorch_tensor input = must(to_executorch(make_view<contiguous<2>>(values, 2, 3)));
  executorch_tensor output = must(to_executorch(make_view<contiguous<2>>(sums, 2, 3)));
  runtime::EValue from(input.handle());
  runtime::EValue to(output.handle());
  runtime::EValue* arguments[] = {&from, &to};
  runtime::BackendExecutionContext without_memory;
  CHECK(backend->execute(without_memory, *handle, arguments) == Error::MemoryAllocationFailed);
  CHECK(sums[5] == 0);
  std::vector<std::uint8_t> memory(1 << 16);
  runtime::MemoryAllocator temporary(1 << 16, memory.data());
  runtime::BackendExecutionContext with_memory(nullptr, &temporary);
  CHECK(backend->execute(with_memory, *handle, arguments) == Error::Ok);
  CHECK(sums[5] == 12);
  backend->destroy(*handle);
}
