// Ops that the optimiser of exported programs makes out of several.
#include <array>

#include "ops/elementwise.h"
#include "ops/fused.gen.h"
#include "ops/layout.h"

namespace torchlet::ops {
namespace {

using simd::Float4;

// Only the plan's slot and this call's argument refer to it, so nothing can see it change.
bool is_spent(const Tensor& tensor) {
  return tensor.use_count() == 2 && tensor.storage().references() == 1 && tensor.covers_storage();
}

}  // namespace

/// clamp(input + other, min, max) in one pass, written over an input that nothing else needs.
TORCHLET_OP("_add_clamp(Tensor self, Tensor? other, float min, float max) -> Tensor", aten)
Tensor add_clamp(const Tensor& self, const Tensor& other, double min, double max) {
  static constexpr auto kClamp = [](Float4 x, Float4 low, Float4 high) {
    return simd::at_most(simd::at_least(x, low), high);
  };
  static constexpr Formula kAlone = {.floats = kernels::float_loop<1, 2>(kClamp)};
  static constexpr Formula kWithSum = {.floats =
                                           kernels::float_loop<2, 2>([](Float4 x, Float4 y, Float4 low, Float4 high) {
                                             return kClamp(x + y, low, high);
                                           })};
  const kernels::FloatParameters bounds = {static_cast<float>(min), static_cast<float>(max)};

  const bool has_sum = other.defined();
  if (self.dtype() != DType::kFloat32 || !is_spent(self) || (has_sum && other.shape() != self.shape())) {
    return has_sum ? elementwise(kWithSum, {self, other}, bounds) : elementwise(kAlone, {self}, bounds);
  }
  if (!has_sum) {
    // Every element is treated alike, so their order does not matter.
    const void* elements = locate_for_writing(self).data;
    kAlone.floats(static_cast<size_t>(self.numel()), &elements, const_cast<void*>(elements), &bounds);
    return self;
  }
  const Located added = locate(other);
  const Located own = locate_for_writing(self);
  const std::array<kernels::Array, 2> inputs = {own, added};
  kernels::map(self.shape(), inputs, own, {.loop = kWithSum.floats, .parameters = &bounds});
  return self;
}

}  // namespace torchlet::ops
