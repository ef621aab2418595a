#include "ops/deep_product.h"

#include "ops/quantized_weight.h"
#include "ops/view.gen.h"

namespace torchlet::ops {

bool is_too_deep(int64_t depth, const Tensor& weight) {
  return depth > kMostDepth && !is_integral(weight.dtype()) && QuantizedWeight::of(weight) == nullptr;
}

Tensor half_of(const Tensor& tensor, int64_t dim, bool is_second) {
  const int64_t middle = tensor.size(dim) / 2;
  return slice(tensor, dim, is_second ? middle : 0, is_second ? INT64_MAX : middle);
}

}  // namespace torchlet::ops
