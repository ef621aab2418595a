// ATen's ops that give a new tensor where `copy_`, `fill_` and the like write to one.
#include "ops/aten_filling.gen.h"
#include "ops/copy.gen.h"
#include "ops/creation.gen.h"
#include "ops/layout.h"
#include "ops/random.gen.h"
#include "ops/view.gen.h"

namespace torchlet::ops {
namespace {

Tensor blank_like(const Tensor& self) { return empty_for({self}, self.shape(), self.dtype()); }

}  // namespace

TORCHLET_OP("copy(Tensor self, Tensor src) -> Tensor", aten)
Tensor aten_copy(const Tensor& self, const Tensor& src) { return copy_(blank_like(self), src); }

TORCHLET_OP("fill(Tensor self, Tensor value) -> Tensor", aten)
TORCHLET_OP("zero(Tensor self, Scalar value=0) -> Tensor", aten)
Tensor aten_fill(const Tensor& self, const Operand& value) { return fill_(blank_like(self), value); }

TORCHLET_OP("uniform(Tensor self, float from=0, float to=1) -> Tensor", aten)
Tensor aten_uniform(const Tensor& self, double from, double to) { return uniform_(blank_like(self), from, to); }

TORCHLET_OP("normal_functional(Tensor self, float mean=0, float std=1) -> Tensor", aten)
Tensor aten_normal(const Tensor& self, double mean, double std) { return normal_(blank_like(self), mean, std); }

TORCHLET_OP("exponential(Tensor self, float lambd=1) -> Tensor", aten)
Tensor aten_exponential(const Tensor& self, double lambd) { return exponential_(blank_like(self), lambd); }

TORCHLET_OP("empty_permuted(SymInt[] size, int[] physical_layout, ScalarType? dtype=None) -> Tensor", aten)
Tensor empty_permuted(const Dims& size, const Dims& physical_layout, std::optional<DType> dtype) {
  TORCHLET_CHECK(physical_layout.size() == size.size(), "physical_layout must order the dimensions of {}, got {}", size,
                 physical_layout);
  Dims stored;
  Dims places;
  for (const int64_t dim : physical_layout) {
    places.push_back(stored.size());
    stored.push_back(size[wrap_dim(dim, size.size())]);
  }
  return movedim(zeros(stored, dtype), places, physical_layout);
}

}  // namespace torchlet::ops
