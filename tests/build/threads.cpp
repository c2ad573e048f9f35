// For ThreadSanitizer. With an argument, threads share their scratch, which it must report.
#include <tenlay/ops.hpp>
#include <tenlay/tensor.hpp>

#include <atomic>
#include <functional>
#include <thread>
#include <vector>

#include "support/must.hpp"
#include "tests/support/thread_pool.hpp"

namespace {

using namespace tenlay;
using support::must;

constexpr int thread_count = 8;
constexpr std::size_t scratch_size = 1 << 21;

template <class T>
any_tensor filled(const dims& sizes, T value) {
  any_tensor made = must(any_tensor::create(dtype_of<T>, sizes, contiguous_order(sizes.size())));
  std::fill_n(static_cast<T*>(made.view().data()), made.view().element_count(), value);
  return made;
}

template <class T>
bool all_are(const any_tensor& tensor, T value) {
  const auto* const first = static_cast<const T*>(tensor.view().data());
  return std::all_of(first, first + tensor.view().element_count(), [&](T found) { return found == value; });
}

class operators {
 public:
  bool run(scratch memory) const {
    testing::thread_pool pool(2);
    any_tensor pixels = must(any_tensor::create(dtype::i8, image_.view().sizes(), nhwc::axes));
    any_tensor sums = filled({4, 64}, 0.0F);
    const auto gives = [&](const status& ran, const any_tensor& output, auto value) {
      return ran.ok() && all_are(output, value);
    };
    const auto byte = [](int value) { return static_cast<std::int8_t>(value); };
    return gives(copier_.run(image_.view().data(), pixels.view().data(), pool), pixels, byte(2)) &&
           gives(packed_conv_.run(image_, pixels, memory, pool), pixels, byte(32)) &&
           gives(lent_conv_.run(image_, pixels, memory, pool), pixels, byte(32)) &&
           gives(pool_.run(image_, pixels, pool), pixels, byte(2)) &&
           gives(add_.run(image_, image_, pixels, pool), pixels, byte(4)) &&
           gives(softmax_.run(image_, pixels, pool), pixels, byte(-124)) &&
           gives(convert(*slice(*select(*select(image_.view(), 0, 0), 1, 0), 1, 0, 4), *transpose(sums.view(), 0, 1)),
                 sums, 2.0F) &&
           gives(bf16_linear_.run(rows_, sums, memory, pool), sums, 64.0F) &&
           gives(int4_linear_.run(rows_, sums, memory, pool), sums, 64.0F) &&
           gives(int8_linear_.run(rows_, sums, memory, pool), sums, 16.0F) &&
           gives(gemm(rows_, weights_, sums, memory, pool), sums, 64.0F);
  }

 private:
  any_tensor image_ = filled<std::int8_t>({1, 64, 12, 12}, 2);
  any_tensor filters_ = filled<std::int8_t>({64, 64, 1, 1}, 1);
  any_tensor quarter_ = filled({1}, 0.25F);
  any_tensor rows_ = filled({4, 64}, bf16(1.0F));
  any_tensor weights_ = filled({64, 64}, bf16(1.0F));
  any_tensor nibbles_ = filled<std::uint8_t>({64, 32}, 0x99);
  any_tensor scales_ = filled({64, 2}, bf16(1.0F));
  any_tensor bytes_ = filled<std::int8_t>({64, 64}, 1);
  any_tensor quarters_ = filled({64}, 0.25F);
  any_tensor interleaved_ = must(any_tensor::create(dtype::i8, image_.view().sizes(), nhwc::axes));

  copy_plan copier_ = must(copy_plan::create(image_, interleaved_));
  conv2d_s8 packed_conv_ = must(conv2d_s8::create(filters_, no_bias, requantization::fp32(quarter_), {}));
  conv2d_s8 lent_conv_ = must(conv2d_s8::create_in_place(filters_, no_bias, requantization::fp32(quarter_), {}));
  max_pool2d_s8 pool_ = must(max_pool2d_s8::create({}));
  add_s8 add_ = must(add_s8::create({}));
  softmax_s8 softmax_ = must(softmax_s8::create({1, 1}));
  linear_bf16 bf16_linear_ = must(linear_bf16::create(weights_));
  linear_8da4w int4_linear_ = must(linear_8da4w::create(nibbles_, scales_));
  linear_8da8w int8_linear_ = must(linear_8da8w::create(bytes_, quarters_));
};

/// Nothing orders one thread's work before another's, since they are released by a relaxed flag.
bool on_every_thread(bool one_scratch, const std::function<bool(scratch)>& body) {
  std::vector<std::byte> memory(thread_count * scratch_size);
  std::atomic<int> waiting{thread_count};
  std::atomic<int> right{0};
  std::vector<std::thread> threads;
  for (std::size_t i = 0; i < thread_count; ++i) {
    threads.emplace_back([&, i] {
      waiting.fetch_sub(1, std::memory_order_relaxed);
      while (waiting.load(std::memory_order_relaxed) > 0) std::this_thread::yield();
      if (body({memory.data() + (one_scratch ? 0 : i * scratch_size), scratch_size}))
        right.fetch_add(1, std::memory_order_relaxed);
    });
  }
  for (std::thread& thread : threads) thread.join();
  return right == thread_count;
}

}  // namespace

int main(int argc, char** /*argv*/) {
  return support::report_errors("threads", [&] {
    // The program's first calls, in which the CPU is detected.
    if (!on_every_thread(false, [](scratch memory) { return operators().run(memory); })) return 1;
    const operators shared;
    return on_every_thread(argc > 1, [&](scratch memory) { return shared.run(memory); }) ? 0 : 1;
  });
}
