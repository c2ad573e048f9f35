// Fails each allocation of each call that may allocate, in turn. It replaces glibc's malloc, and writes files into the
// current folder.
#include <tenlay/interop/dlpack.hpp>
#include <tenlay/io/tflite.hpp>
#include <tenlay/tenlay.hpp>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <functional>

#include "support/must.hpp"
#include "tests/support/made_program.hpp"
#include "tests/support/made_tflite.hpp"
#include "tests/support/temp_folder.hpp"

namespace {

struct {
  long before_failure = -1;  // Negative for never.
  bool stays_empty = false;
  long refused = 0;
  long live = 0;
} heap;

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier, readability-inconsistent-declaration-parameter-name): glibc's names.
extern "C" void* __libc_malloc(std::size_t size);
extern "C" void __libc_free(void* block);

extern "C" void* malloc(std::size_t size) noexcept {
  if (heap.before_failure-- == 0 || (heap.stays_empty && heap.refused > 0)) {
    ++heap.refused;
    errno = ENOMEM;
    return nullptr;
  }
  ++heap.live;
  return __libc_malloc(size);
}

extern "C" void free(void* block) noexcept {
  heap.live -= block == nullptr ? 0 : 1;
  __libc_free(block);
}
// NOLINTEND(bugprone-reserved-identifier, readability-inconsistent-declaration-parameter-name)

namespace {

using namespace tenlay;
using support::must;

fixed_tensor<float, extents<8, 32>> sums;
fixed_tensor<std::int8_t, extents<8, 32>> bytes;

/// Everything that a call could write.
std::string outputs() {
  std::string all(static_cast<const char*>(any_view(sums).data()), sizeof(sums));
  all.append(static_cast<const char*>(any_view(bytes).data()), sizeof(bytes));
  for (const auto& file : std::filesystem::directory_iterator("."))
    all += file.path().string() + testing::contents_of(file.path());
  return all;
}

void reset_outputs() {
  sums = {};
  bytes = {};
  sums(0, 0) = 77;
  bytes(0, 0) = 77;
  std::ofstream("written") << "old";
}

/// A call may survive a failure, as stdio does without its buffer. It must then give the usual result.
void check(const std::string& name, const std::function<errc()>& call) {
  const auto require = [&](bool holds, const char* fault) {
    if (!holds) throw std::runtime_error(name + " " + fault);
  };
  reset_outputs();
  const std::string untouched = outputs();
  require(call() == errc::ok, "fails with all the memory that it wants");
  const std::string usual = outputs();
  long failures = 0;
  for (const bool stays_empty : {false, true}) {
    for (long allowed = 0, refused = 1; refused > 0; ++allowed) {
      reset_outputs();
      heap = {allowed, stays_empty};
      const errc code = call();
      const long leaked = heap.live;
      refused = heap.refused;
      heap = {};
      require(code == errc::ok || code == errc::out_of_memory, "gives the wrong error");
      require(outputs() == (code == errc::ok ? usual : untouched), "leaves a wrong output");
      require(leaked == 0, "leaks");
      failures += code == errc::ok ? 0 : 1;
    }
  }
  require(failures > 0, "never ran out of memory");
  std::printf("%s: %ld failures\n", name.c_str(), failures);
}

/// Creates an operator and runs it.
template <class Operator>
errc run(const result<Operator>& created, const any_const_view& input, const any_view& output) {
  return (created.ok() ? created->run(input, output) : created.status()).code();
}

void check_operators() {
  static fixed_tensor<std::int8_t, extents<32, 32>> weights;
  static fixed_tensor<bf16, extents<32, 32>> halves;
  static fixed_tensor<std::uint8_t, extents<32, 16>> nibbles;
  static fixed_tensor<bf16, extents<32, 1>> group_scales;
  static fixed_tensor<float, extents<32>> scales;
  for (int i = 0; i < 32; ++i) group_scales(i, 0) = bf16(scales(i) = 1);
  const auto scaling = requantization::fp32(scales);
  const any_const_view rows = slice<0, 0, 8>(weights.view());
  const any_const_view real_rows = slice<0, 0, 8>(halves.view());
  const auto widened = [](const auto& matrix) { return *unsqueeze(matrix, -1); };
  const any_const_view filters = widened(any_const_view(weights));

  check("linear_s8", [&] { return run(linear_s8::create(weights, no_bias, scaling, {}), rows, bytes); });
  check("conv1d_s8",
        [&] { return run(conv1d_s8::create(filters, no_bias, scaling, {}), widened(rows), widened(any_view(bytes))); });
  for (const bool in_place : {false, true}) {
    check("conv2d_s8", [&] {
      return run(in_place ? conv2d_s8::create_in_place(widened(filters), no_bias, scaling, {})
                          : conv2d_s8::create(widened(filters), no_bias, scaling, {}),
                 widened(widened(rows)), widened(widened(any_view(bytes))));
    });
    check("linear_bf16", [&] {
      return run(in_place ? linear_bf16::create_in_place(halves) : linear_bf16::create(halves), real_rows, sums);
    });
  }
  check("gemm", [&] { return gemm(real_rows, halves, sums).code(); });
  check("linear_8da4w", [&] { return run(linear_8da4w::create(nibbles, group_scales), real_rows, sums); });
  check("linear_8da8w", [&] { return run(linear_8da8w::create(weights, scales), real_rows, sums); });
}

void check_tensors() {
  check("tensor", [] {
    const auto made = tensor<float, dextents<1>>::create(9);
    return (made.ok() ? made->clone().status() : made.status()).code();
  });
  check("empty_dim_order", [] { return empty_dim_order({2, 3}, dtype::f32, {1, 0}).status().code(); });
  check("to_dlpack", [] {
    result<any_tensor> made = any_tensor::create(dtype::f32, {9}, {0});
    const result<DLManagedTensorVersioned*> lent = made.ok() ? to_dlpack(std::move(*made)) : made.status();
    if (lent.ok()) (*lent)->deleter(*lent);
    return lent.status().code();
  });
}

void check_planner() {
  const plan::node nodes[] = {plan::input("image", {1, 3, 8, 8}, dtype::i8), plan::conv("a", "image", 8, {1, 1}),
                              plan::conv("b", "a", 8, {1, 1}), plan::elementwise("sum", {"a", "b"}),
                              plan::output("sum")};
  for (const plan::strategy way :
       {plan::strategy::legacy, plan::strategy::nhwc_io, plan::strategy::fused, plan::strategy::streamed})
    check("network_plan", [&] { return plan::network_plan<>(nodes, 5, {way}).status().code(); });
  plan::buffer buffers[] = {{64, 0, 1}, {32, 1, 2}, {64, 2, 3}};
  check("place_buffers", [&] { return plan::place_buffers(buffers, 3).status().code(); });
  check("check_placement", [&] { return plan::check_placement(buffers, 3, 1024).code(); });
}

void check_networks() {
  std::ofstream("model", std::ios::binary) << testing::tflite::small_classifier().bytes();
  const net::network model = must(read_tflite("model"));
  const net::runner runner = must(net::runner::create(model));
  check("read_tflite", [] { return read_tflite("model").status().code(); });
  check("runner::create", [&] { return net::runner::create(model).status().code(); });
  check("plan_network", [&] { return net::plan_network(model, runner).status().code(); });
}

void check_files() {
  const std::string name = "a method whose name is too long to lie within a string";
  const slot_info slot{value_kind::tensor, dtype::f32, {8, 32}, {1, 0}};
  const std::string program = testing::made_program({{name, {slot}, {slot}, {}, {}, {}}});
  std::ofstream("program", std::ios::binary) << program;
  const std::vector<test_suite> suites{{name, {{{sums}, {sums}}}}};
  const program_info described = must(read_program("program"));
  must(write_bundle("bundle", "program", suites).cause);
  must(write_npy("array", sums));

  check("write_npy", [] { return write_npy("written", sums).code(); });
  check("read_npy", [] { return read_npy("array").status().code(); });
  check("read_program", [] { return read_program("program").status().code(); });
  check("read_program in memory", [&] { return read_program(program.data(), program.size()).status().code(); });
  check("bind_slot", [&] { return bind_slot(slot, sums, other_layout::convert).status().code(); });
  check("check_suites", [&] { return check_suites(described, suites).code(); });
  check("write_bundle", [&] { return write_bundle("written", "program", suites).code(); });
  check("write_bundle from memory",
        [&] { return write_bundle("written", program.data(), program.size(), suites).code(); });
  check("read_bundle", [] { return read_bundle("bundle").status().code(); });
}

}  // namespace

int main() {
  return support::report_errors("out_of_memory", [] {
    check_operators();
    check_tensors();
    check_planner();
    check_networks();
    check_files();
    return 0;
  });
}
