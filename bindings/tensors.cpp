// Lets JavaScript copy elements in and out.
#include <emscripten/bind.h>

#include "bindings/tensors.gen.h"
#include "bindings/wire.h"
#include "ops/layout.h"

namespace torchlet::bindings {
namespace {

// Holds a row-major copy from `expose_elements` until `end_exposure`.
Ref<Shared> exposed_copy;

// Points the exchange at the elements in row-major order, with `detail` their dtype. Gives 1 if it made a copy.
TORCHLET_DIRECT_EXPORT int32_t expose_elements(int32_t handle) {
  return guarded([=] {
    const Tensor& tensor = tensor_at(handle);
    Ref<Shared> owner;
    exchange.address = ops::detail::row_major(tensor, tensor.dtype(), owner);
    exchange.length = static_cast<uint32_t>(tensor.numel());
    exchange.detail = static_cast<int32_t>(tensor.dtype());
    if (owner->references() > 1) return 0;
    exposed_copy = std::move(owner);
    return 1;
  });
}

void end_exposure() { exposed_copy = {}; }

}  // namespace

/// A tensor for `count` elements, at which it points the exchange. The dtype is given by its position.
TORCHLET_OP("tensor(int dtype, int count, int[]? shape) -> Tensor")
Tensor new_tensor(int64_t dtype, int64_t count, const Value& shape) {
  const Dims dims = shape.is_none() ? Dims{count} : shape.to_dims();
  TORCHLET_CHECK(dims.product() == count, "shape {} must hold the {} elements given", dims, count);
  Tensor tensor = Tensor::empty(dims, static_cast<DType>(dtype));
  exchange.address = tensor.mutable_data<std::byte>();
  return tensor;
}

EMSCRIPTEN_BINDINGS(tensors) { emscripten::function("end_exposure", end_exposure); }

}  // namespace torchlet::bindings
