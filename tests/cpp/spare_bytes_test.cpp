#include <malloc.h>

#include "support.h"

namespace torchlet {
namespace {

// XNNPACK's kernels read up to XNN_EXTRA_BYTES past an input, which would trap at the end of memory.
constexpr size_t kXnnExtraBytes = 16;

TEST(Storage, HasRoomForReadsPastItsEnd) {
  for (const int64_t count : {1, 3, 4, 5, 4092, 4096, 4097, 100'000}) {
    const Tensor tensor = zeros({count});
    EXPECT_GE(malloc_usable_size(tensor.mutable_data<float>()), (count * sizeof(float)) + kXnnExtraBytes) << count;
  }
}

}  // namespace
}  // namespace torchlet
