// WebAssembly cannot unmap a page. The same kernels run between fences on SSE2 and on 32-bit NEON.
#include "tests/support/fenced.hpp"

#include <new>

std::shared_ptr<unsigned char> testing::allocate_fenced(std::size_t size, flush side) {
  constexpr std::size_t boundary = 64;
  const std::size_t usable = (size + boundary - 1) / boundary * boundary;
  const std::shared_ptr<void> block(operator new (usable, std::align_val_t{boundary}),
                                    [](void* start) { operator delete (start, std::align_val_t{boundary}); });
  return {block, static_cast<unsigned char*>(block.get()) + (side == flush::at_end ? usable - size : 0)};
}
