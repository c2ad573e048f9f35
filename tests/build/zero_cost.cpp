// Each typed_NAME must compile to no more instructions than raw_NAME, and call nothing that it does not.
// copy_NAME may call memcpy once, and nothing else. check.sh reads the object code.
#include <tenlay/layout.hpp>
#include <tenlay/ops/copy.hpp>

using namespace tenlay;

namespace {

using image = view<int, extents<2, 3, 30, 50>, nhwc>;
using any_image = view<int, dextents<4>, nhwc>;

}  // namespace

extern "C" {

int* raw_permute(int* data) { return data; }
int* typed_permute(image source) { return permute<0, 2, 3, 1>(source).data(); }

int* raw_chain(int* data) { return data == nullptr ? data : data + 4800; }
int* typed_chain(image source) {
  return physical(*flatten<1, 2>(slice<1, 2, 9>(*select<0>(transpose<2, 2>(source), 1)))).data();
}

int* raw_reshape(int* data) { return data; }
int* typed_reshape(image source) { return unsqueeze<0>(*reshape(source, extents<2, 3, 1500>())).data(); }

index_t raw_dynamic_permute(const index_t* fields) { return fields[2]; }
index_t typed_dynamic_permute(const any_image& source) { return permute<0, 2, 3, 1>(source).size(3); }

int raw_index(const int* data, index_t n, index_t c, index_t h, index_t w) {
  return data[((n * 30 + h) * 50 + w) * 3 + c];
}
int typed_index(image source, index_t n, index_t c, index_t h, index_t w) { return source(n, c, h, w); }

void raw_loop(int* data) {
  for (index_t c = 0; c < 3; ++c) {
    for (index_t h = 0; h < 30; ++h) {
      for (index_t w = 0; w < 50; ++w) data[((30 + h) * 50 + w) * 3 + c] += static_cast<int>(c);
    }
  }
}
void typed_loop(image source) {
  for (index_t c = 0; c < source.size(1); ++c) {
    for (index_t h = 0; h < source.size(2); ++h) {
      for (index_t w = 0; w < source.size(3); ++w) source(1, c, h, w) += static_cast<int>(c);
    }
  }
}

void raw_for_each(int* data) {
  if (data == nullptr) return;
  for (index_t i = 0; i < 9000; ++i) data[i] += 7;
}
void typed_for_each(image source) {
  static_cast<void>(for_each([](int& value) { value += 7; }, source));
}

bool copy_static(image source, image destination) { return copy(source, destination).ok(); }
bool copy_dynamic(const any_image& source, const any_image& destination) { return copy(source, destination).ok(); }
bool copy_small_transpose(view<float, extents<4, 4>> source, view<float, extents<4, 4>, order<1, 0>> destination) {
  return copy(source, destination).ok();
}
}
