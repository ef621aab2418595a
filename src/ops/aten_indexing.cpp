// ATen's forms of indexing and writing. In their lists of indices `None` is Python's `:`, not a new dimension.
#include <array>

#include "ops/aten_indexing.gen.h"
#include "ops/copy.gen.h"
#include "ops/creation.gen.h"
#include "ops/diagonal.gen.h"
#include "ops/embedding.gen.h"
#include "ops/indexing.gen.h"
#include "ops/layout.h"
#include "ops/random.gen.h"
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

Tensor blank_like(const Tensor& self) { return empty_for({self}, self.shape(), self.dtype()); }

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

TORCHLET_OP("diagonal_scatter(Tensor self, Tensor src, int offset=0, int dim1=0, int dim2=1) -> Tensor", aten)
Tensor diagonal_scatter(const Tensor& self, const Tensor& src, int64_t offset, int64_t dim1, int64_t dim2) {
  Tensor result = clone(self);
  copy_(diagonal(result, offset, dim1, dim2), src);
  return result;
}

TORCHLET_OP("embedding_renorm(Tensor self, Tensor indices, float max_norm, float norm_type) -> Tensor", aten)
Tensor embedding_renorm(const Tensor& self, const Tensor& indices, double max_norm, double norm_type) {
  return embedding_renorm_(clone(self), indices, max_norm, norm_type);
}

TORCHLET_FRAGMENT(BAG,
                  "Tensor weight, Tensor indices, Tensor offsets, bool scale_grad_by_freq=False, int mode=0, bool "
                  "sparse=False, Tensor? per_sample_weights=None, bool include_last_offset=False")

/// The last three results serve only the backward pass, and are `None`.
TORCHLET_OP("embedding_bag($BAG, int? padding_idx=None) -> Any", aten)
Value aten_embedding_bag(const Tensor& weight, const Tensor& indices, const Tensor& offsets, bool scale_grad_by_freq,
                         int64_t mode, bool sparse, const Tensor& per_sample_weights, bool include_last_offset,
                         std::optional<int64_t> padding_idx) {
  constexpr std::array<std::string_view, 3> kModes = {"sum", "mean", "max"};
  TORCHLET_CHECK(mode >= 0 && mode < kModes.size(), "mode must be 0, 1 or 2, got {}", mode);
  return Value::list({embedding_bag(indices, weight, offsets, std::nullopt, 2, scale_grad_by_freq, kModes[mode], sparse,
                                    per_sample_weights, include_last_offset, padding_idx),
                      {},
                      {},
                      {}});
}

/// Here a `padding_idx` of -1 is none, not the last row.
TORCHLET_OP("_embedding_bag($BAG, int padding_idx=-1) -> Any", aten)
TORCHLET_OP("_embedding_bag_forward_only($BAG, int padding_idx=-1) -> Any", aten)
Value core_embedding_bag(const Tensor& weight, const Tensor& indices, const Tensor& offsets, bool scale_grad_by_freq,
                         int64_t mode, bool sparse, const Tensor& per_sample_weights, bool include_last_offset,
                         std::optional<int64_t> padding_idx) {
  return aten_embedding_bag(weight, indices, offsets, scale_grad_by_freq, mode, sparse, per_sample_weights,
                            include_last_offset, padding_idx < 0 ? std::nullopt : padding_idx);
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

TORCHLET_OP("as_strided_(Tensor(a!) self, SymInt[] size, SymInt[] stride, SymInt? storage_offset=None) -> Tensor(a!)",
            aten)
Tensor as_strided_(const Tensor& self, const Dims& size, const Dims& stride, std::optional<int64_t> storage_offset) {
  self.become(as_strided(self, size, stride, storage_offset));
  return self;
}

/// A storage never grows, so a size that does not fit in it is refused.
TORCHLET_OP("resize_(Tensor(a!) self, SymInt[] size) -> Tensor(a!)", aten)
Tensor resize_(const Tensor& self, const Dims& size) {
  return size == self.shape() ? self : as_strided_(self, size, contiguous_strides(size));
}

}  // namespace torchlet::ops
