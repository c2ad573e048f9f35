// Lets Python call the library. Tensors cross as DLPack structs, so every call also tests that interop.
#include <tenlay/interop/dlpack.hpp>
#include <tenlay/tenlay.hpp>

#include <string_view>

namespace {

using namespace tenlay;
using managed = DLManagedTensorVersioned;

char last_error[256];

bool report(const status& outcome) {
  outcome.format(last_error, sizeof(last_error));
  return outcome.ok();
}

result<any_view> apply(std::string_view name, const any_view& x, const dims& numbers) {
  const auto axis = [&](int position) { return static_cast<int>(numbers[position]); };
  if (name == "permute") return permute(x, numbers);
  if (name == "transpose") return transpose(x, axis(0), axis(1));
  if (name == "slice") return slice(x, axis(0), numbers[1], numbers[2], numbers[3]);
  if (name == "select") return select(x, axis(0), numbers[1]);
  if (name == "flip") return flip(x, axis(0));
  if (name == "broadcast") return broadcast(x, numbers);
  if (name == "squeeze") return squeeze(x);
  if (name == "unsqueeze") return unsqueeze(x, axis(0));
  if (name == "reshape") return reshape(x, numbers);
  if (name == "flatten") return flatten(x, axis(0), axis(1));
  if (name == "split") return split(x, axis(0), {numbers.data() + 1, numbers.size() - 1});
  return x;
}

template <class Call>
bool with_two(const managed& input, const managed& output, Call call) {
  const result<any_const_view> from = from_dlpack_const(input);
  const result<any_view> to = from_dlpack(output);
  return report(from.status()) && report(to.status()) && report(call(*from, *to));
}

any_view view_of(const managed* tensor) { return *from_dlpack(*tensor); }  // If it failed, operators refuse it.

template <class Linear>
bool run_layer(const result<Linear>& linear, const managed* x, const managed* y) {
  return report(linear.status()) && report(linear->run(view_of(x), view_of(y)));
}

}  // namespace

// On failure each returns null or false, and `bridge_error` has the reason.
extern "C" {

const char* bridge_error() { return last_error; }

managed* bridge_view(const char* name, const managed* input, const std::int64_t* numbers, int count) {
  const result<any_view> x = from_dlpack(*input);
  const result<any_view> y = x.ok() ? apply(name, *x, {numbers, count}) : x;
  return report(y.status()) ? *to_dlpack(*y) : nullptr;
}

bool bridge_convert(const managed* input, const managed* output) {
  return with_two(*input, *output, [](const any_const_view& x, const any_view& y) { return convert(x, y); });
}

bool bridge_view_copy(const managed* input, const managed* output) {
  return with_two(*input, *output,
                  [](const any_const_view& x, const any_view& y) { return view_copy(x, y.sizes(), y); });
}

/// @param factors alpha and beta.
bool bridge_gemm(const managed* a, const managed* b, const managed* addend, const managed* factors, const managed* c) {
  const auto* const numbers = static_cast<const float*>(view_of(factors).data());
  return report(gemm(view_of(a), view_of(b), view_of(addend), view_of(c), gemm_params{numbers[0], numbers[1]}));
}

bool bridge_linear_packed(const managed* x, const managed* weights, const managed* bias, const managed* y) {
  return run_layer(linear_bf16::create(view_of(weights), view_of(bias)), x, y);
}

bool bridge_linear_in_place(const managed* x, const managed* weights, const managed* bias, const managed* y) {
  return run_layer(linear_bf16::create_in_place(view_of(weights), view_of(bias)), x, y);
}

/// uint8 weights are nibbles.
bool bridge_dynamic_linear(const managed* x, const managed* weights, const managed* scales, const managed* bias,
                           const managed* y) {
  return view_of(weights).dtype() == dtype::u8
             ? run_layer(linear_8da4w::create(view_of(weights), view_of(scales), view_of(bias)), x, y)
             : run_layer(linear_8da8w::create(view_of(weights), view_of(scales), view_of(bias)), x, y);
}

bool bridge_quantize_weights_int4(const managed* source, const managed* nibbles, const managed* scales) {
  return report(quantize_weights_int4(view_of(source), view_of(nibbles), view_of(scales)));
}

/// Fills `order`, and then one more entry with whether the order is ambiguous.
bool bridge_pytorch_order(const managed* input, std::int64_t* order) {
  const result<any_const_view> x = from_dlpack_const(*input);
  const result<dims> found = dim_order_from_strides(x->sizes(), x->strides(), order_convention::pytorch);
  for (const std::int64_t axis : *found) *order++ = axis;
  *order = pytorch_finds_ambiguous(x->sizes(), x->strides()) ? 1 : 0;
  return report(x.status()) && report(found.status());
}

bool bridge_executorch_order(const std::int64_t* sizes, const std::int64_t* strides, int rank, std::int64_t* order) {
  const result<dims> found =
      dim_order_from_strides({sizes, rank}, {strides, rank}, order_convention::executorch_1_6_export);
  for (const std::int64_t axis : *found) *order++ = axis;
  return report(found.status());
}

managed* bridge_read_npy(const char* path) {
  result<any_tensor> array = read_npy(path);
  return report(array.status()) ? *to_dlpack(std::move(*array)) : nullptr;
}

bool bridge_write_npy(const char* path, const managed* input) {
  const result<any_const_view> x = from_dlpack_const(*input);
  return report(x.status()) && report(write_npy(path, *x));
}
}
