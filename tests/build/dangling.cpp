// Nothing that points into a temporary compiles. check.sh wants each line that says "refused" to give an error, and no
// other line to.
#include <tenlay/interop/dlpack.hpp>
#include <tenlay/tenlay.hpp>

#include <vector>

using namespace tenlay;

using floats = fixed_tensor<float, extents<2>>;
using heap_floats = tensor<float, dextents<1>>;

struct large_pool {
  std::vector<int> threads;
  int concurrency() const;
  void run(index_t count, task work) const;
};

void sound(const char* path, const any_view& out, const large_pool& pool) {
  static_cast<void>(copy(*read_npy(path), out, pool));
  static_cast<void>(verify(floats(), *heap_floats::create(2)));
  static_cast<void>(linear_bf16::create(*read_npy(path))->run(floats(), out));
  const any_const_view& kept_alive = *read_npy(path);
  static_cast<void>(copy(kept_alive, out));
}

#ifdef DANGLING
void unsound(const char* path, any_const_view& kept, const requantization& scaling, const slot_info& slot) {
  const any_const_view copied = *read_npy(path);                            // refused
  const any_const_view made(*heap_floats::create(2));                       // refused
  const any_const_view listed{floats()};                                    // refused
  kept = *read_npy(path);                                                   // refused
  kept = floats().view();                                                   // refused
  kept = read_npy(path)->view();                                            // refused
  const std::vector<any_const_view> several{*read_npy(path)};               // refused
  quantization::per_channel(0, *read_npy(path));                            // refused
  quantization::per_channel(0, kept, floats());                             // refused
  requantization::fp32(*read_npy(path));                                    // refused
  requantization::double_rounding(kept, *read_npy(path));                   // refused
  requantization::single_rounding(*read_npy(path), kept);                   // refused
  (void)conv2d_s8::create_in_place(*read_npy(path), no_bias, scaling, {});  // refused
  (void)conv1d_s8::create_in_place(kept, *read_npy(path), scaling, {});     // refused
  (void)linear_s8::create_in_place(*read_npy(path), no_bias, scaling, {});  // refused
  (void)linear_bf16::create_in_place(kept, floats());                       // refused
  (void)bind_slot(slot, *read_npy(path));                                   // refused
  (void)bind_slot(slot, kept)->view;                                        // refused
  (void)read_program(path)->find("forward");                                // refused
  (void)read_bundle(path)->suites;                                          // refused
  (void)to_dlpack(floats());                                                // refused
  const test_value value = floats();                                        // refused
  const executor threads = large_pool();                                    // refused
}
#endif
