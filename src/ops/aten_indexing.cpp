// ATen's forms of indexing and writing. In their lists of indices `None` is Python's `:`, not a new dimension.
#include "ops/aten_indexing.gen.h"
#include "ops/comparison.gen.h"
#include "ops/copy.gen.h"
#include "ops/creation.gen.h"
#include "ops/diagonal.gen.h"
#include "ops/indexing.gen.h"
#include "ops/logic.gen.h"
#include "ops/reduction.gen.h"
#include "ops/scatter.gen.h"
#include "ops/view.gen.h"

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

TORCHLET_OP("diagonal_scatter(Tensor self, Tensor src, int offset=0, int dim1=0, int dim2=1) -> Tensor", aten)
Tensor diagonal_scatter(const Tensor& self, const Tensor& src, int64_t offset, int64_t dim1, int64_t dim2) {
  Tensor result = clone(self);
  copy_(diagonal(result, offset, dim1, dim2), src);
  return result;
}

/// `stride` and `padding` have already decided `output_size`.
TORCHLET_OP(
    "max_unpool2d(Tensor self, Tensor indices, SymInt[2] output_size, int[] stride=[], int[] padding=[]) -> Tensor",
    aten)
TORCHLET_OP("max_unpool3d(Tensor self, Tensor indices, SymInt[3] output_size, int[] stride, int[] padding) -> Tensor",
            aten)
Tensor aten_max_unpool(const Tensor& self, const Tensor& indices, const Dims& output_size, const Dims& /*stride*/,
                       const Dims& /*padding*/) {
  check_shape(indices, self.shape(), "indices");
  const int first = wrap_dim(-output_size.size(), self.dim());
  Dims shape = self.shape().slice(0, first);
  shape.append(output_size);
  Tensor result = zeros(shape, self.dtype());
  scatter_(flatten(result, first), -1, flatten(indices, first), flatten(self, first));
  return result;
}

/// Compares every pair, which suits the few ids that models look for. `assume_unique` is only a hint.
TORCHLET_OP("isin(Tensor elements, Tensor test_elements, bool assume_unique=False, bool invert=False) -> Tensor", aten)
TORCHLET_OP(
    "isin(Tensor elements, Tensor test_element:test_elements, bool assume_unique=False, bool invert=False) -> Tensor",
    aten)
Tensor isin(const Tensor& elements, const Operand& test_elements, bool /*assume_unique*/, bool invert) {
  const Operand wanted = test_elements.tensor.defined() ? Operand(flatten(test_elements.tensor)) : test_elements;
  const Tensor found = any(eq(unsqueeze(elements, -1), wanted), Dims{-1});
  return invert ? logical_not(found) : found;
}

}  // namespace torchlet::ops
