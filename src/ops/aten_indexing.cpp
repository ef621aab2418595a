// ATen's forms of indexing and writing. In their lists of indices `None` is Python's `:`, not a new dimension.
#include "ops/aten_indexing.gen.h"
#include "ops/copy.gen.h"
#include "ops/indexing.gen.h"
#include "ops/layout.h"

namespace torchlet::ops {
namespace {

Values python_indices(ValueList indices) {
  const Value whole = ":";
  Values items;
  for (const Value& item : indices) items.push_back(item.is_none() ? whole : item);
  return items;
}

}  // namespace

TORCHLET_FRAGMENT(PUT, "Tensor self, Any[] indices, Tensor values, bool accumulate=False")

TORCHLET_OP("index.Tensor(Tensor self, Any[] indices) -> Tensor", aten)
TORCHLET_OP("_unsafe_index.Tensor(Tensor self, Any[] indices) -> Tensor", aten)
Tensor aten_index(const Tensor& self, ValueList indices) {
  // An index of no dimensions is an integer to Python, and gives a view.
  const Tensor result = index(self, python_indices(indices));
  return &result.storage() == &self.storage() ? clone(result) : result;
}

TORCHLET_OP("index_put_($PUT) -> Tensor(a!)", aten)
Tensor aten_index_put_(const Tensor& self, ValueList indices, const Operand& values, bool accumulate) {
  return index_put_(self, python_indices(indices), values, accumulate);
}

TORCHLET_OP("index_put($PUT) -> Tensor", aten)
TORCHLET_OP("_unsafe_index_put($PUT) -> Tensor", aten)
Tensor aten_index_put(const Tensor& self, ValueList indices, const Operand& values, bool accumulate) {
  return aten_index_put_(clone(self), indices, values, accumulate);
}

TORCHLET_OP("copy(Tensor self, Tensor src) -> Tensor", aten)
Tensor aten_copy(const Tensor& self, const Tensor& src) {
  return copy_(empty_for({self}, self.shape(), self.dtype()), src);
}

TORCHLET_OP("fill(Tensor self, Tensor value) -> Tensor", aten)
TORCHLET_OP("zero(Tensor self, Scalar value=0) -> Tensor", aten)
Tensor aten_fill(const Tensor& self, const Operand& value) {
  return fill_(empty_for({self}, self.shape(), self.dtype()), value);
}

}  // namespace torchlet::ops
