// Reading and writing elements by index.
#include <algorithm>
#include <cmath>

#include "kernels/gather.h"
#include "ops/arithmetic.gen.h"
#include "ops/copy.gen.h"
#include "ops/indexing.gen.h"
#include "ops/layout.h"
#include "ops/reduction.gen.h"
#include "ops/subscript.h"
#include "ops/view.gen.h"

namespace torchlet::ops {
namespace {

using kernels::Direction;

enum class Negatives : uint8_t { kCountFromEnd, kRefused };

// The blocks that index tensors pick out of a view. The indices' broadcast shape replaces the dimensions that they
// index if those are adjacent, and otherwise comes first.
class Selection {
 public:
  Selection(const Subscript& subscript, Negatives negatives) : subscript_(subscript), negatives_(negatives) {
    for (const Tensor& index : subscript.indices) index_shape_ = broadcast_shapes(index_shape_, index.shape());
    const Dims& dims = subscript.dims;
    position_ = dims.back() - dims[0] == dims.size() - 1 ? static_cast<int>(dims[0]) : 0;
    block_shape_ = without_indexed(subscript.view.shape());
  }

  Dims shape() const {
    Dims shape = block_shape_.slice(0, position_);
    shape.append(index_shape_);
    shape.append(block_shape_.slice(position_));
    return shape;
  }

  // `listed` is row-major, of `shape()`. Every index is checked before anything moves.
  void move(Direction direction, const Tensor& listed) const {
    const Located list = direction == Direction::kGather ? locate_for_writing(listed) : locate(listed);
    // Reading the indices could reorder a storage that they share with the view, so it comes first.
    for (const Tensor& index : subscript_.indices) index.data<std::byte>();
    Located indexed = direction == Direction::kGather ? locate(subscript_.view) : locate_for_writing(subscript_.view);
    const Vector<int32_t> offsets = find_offsets(indexed.strides);
    indexed.strides = without_indexed(indexed.strides);

    Dims list_shape = block_shape_;
    list_shape.insert(position_, index_shape_.product());
    Dims strides = contiguous_strides(list_shape);
    const int64_t list_stride = strides[position_];
    strides.erase(position_);
    kernels::move_blocks(direction, block_shape_, indexed, offsets, {list.data, list.dtype, strides}, list_stride);
  }

 private:
  Dims without_indexed(Dims values) const {
    for (int index = subscript_.dims.size() - 1; index >= 0; --index) values.erase(subscript_.dims[index]);
    return values;
  }

  Vector<int32_t> find_offsets(const Dims& strides) const {
    Buffer::check_size(index_shape_.product() * static_cast<int64_t>(sizeof(int32_t)));
    Vector<int32_t> offsets(static_cast<size_t>(index_shape_.product()));
    for (int which = 0; which < subscript_.dims.size(); ++which) {
      const int64_t dim = subscript_.dims[which];
      const int64_t size = subscript_.view.shape()[dim];
      const int64_t least = negatives_ == Negatives::kRefused ? 0 : -size;
      const Tensor& index = subscript_.indices[which];
      const Dense<int64_t> positions(index.shape() == index_shape_ ? index : expand(index, index_shape_));
      for (size_t at = 0; at < offsets.size(); ++at) {
        const int64_t position = positions[at];
        if (position < least || position >= size) {
          fail<ErrorKind::kRange>("index {} is out of range [{}, {}) for dimension {} of shape {}", position, least,
                                  size, dim, subscript_.view.shape());
        }
        offsets[at] += static_cast<int32_t>((position < 0 ? position + size : position) * strides[dim]);
      }
    }
    return offsets;
  }

  const Subscript& subscript_;
  Negatives negatives_;
  Dims index_shape_;
  Dims block_shape_;
  int position_;
};

Tensor take(const Subscript& subscript, Negatives negatives) {
  const Selection selection(subscript, negatives);
  Tensor result = Tensor::empty(selection.shape(), subscript.view.dtype());
  selection.move(Direction::kGather, result);
  return result;
}

void put(const Subscript& subscript, const Tensor& values) {
  const Selection selection(subscript, Negatives::kCountFromEnd);
  const Tensor listed = Tensor::empty(selection.shape(), subscript.view.dtype());
  selection.move(Direction::kScatter, copy_(listed, values));
}

void check_index_dtype(const Tensor& index, const char* name) {
  TORCHLET_CHECK(index.dtype() == DType::kInt64 || index.dtype() == DType::kInt32,
                 "{} must have dtype int64 or int32, got {}", name, index.dtype());
}

// Shrinks, in the table itself, each of the chosen rows whose norm is above the limit.
void limit_norms(const Subscript& rows, double max_norm, double norm_type) {
  const Tensor values = take(rows, Negatives::kRefused);
  const Tensor norms = std::isinf(norm_type) ? std::get<0>(max(abs(values), -1, true))
                                             : pow(sum(pow(abs(values), norm_type), {-1}, true), 1 / norm_type);
  constexpr double kEpsilon = 1e-7;
  for (float& norm : std::span(norms.mutable_data<float>(), static_cast<size_t>(norms.numel()))) {
    norm = norm > max_norm ? static_cast<float>(max_norm / (norm + kEpsilon)) : 1;
  }
  put(rows, mul(values, norms));
}

}  // namespace

/// Python's `x[...]`. An item is an integer, a slice such as `'1:-1'`, `null` for a new dimension, `'...'`, or an
/// array or tensor of indices or booleans. Without the last kind, the result is a view.
TORCHLET_OP("index(Tensor(a) self, Index[] indices) -> Tensor(a)", method)
Tensor index(const Tensor& self, ValueList indices) {
  const Subscript subscript = resolve_subscript(self, indices);
  return subscript.dims.empty() ? subscript.view : take(subscript, Negatives::kCountFromEnd);
}

/// Python's `x[...] = values`, with the items that `index` takes.
TORCHLET_OP("index_put_(Tensor(a!) self, Index[] indices, Tensor values) -> Tensor(a!)", method)
Tensor index_put_(const Tensor& self, ValueList indices, const Operand& values) {
  const Subscript subscript = resolve_subscript(self, indices);
  Tensor source = values.tensor.defined() ? values.tensor : fill_(Tensor::empty({}, self.dtype()), values);
  while (source.dim() > 0 && source.size(0) == 1) source = select(source, 0, 0);  // As NumPy, ignore leading ones.
  if (subscript.dims.empty()) {
    copy_(subscript.view, source);
  } else {
    put(subscript, source);
  }
  return self;
}

/// The slices along `dim` at the positions in `index`.
TORCHLET_OP("index_select(Tensor self, int dim, Tensor index) -> Tensor", torch, method)
Tensor index_select(const Tensor& self, int64_t dim, const Tensor& index) {
  check_index_dtype(index, "index");
  TORCHLET_CHECK(index.dim() <= 1, "index must have one dimension, got shape {}", index.shape());
  const int axis = wrap_dim(dim, self.dim());
  if (self.dim() == 0) return view(index_select(view(self, {1}), 0, index), {});
  return take({self, {axis}, {flatten(index)}}, Negatives::kRefused);
}

/// Looks up rows of `weight`. With `max_norm`, those rows are first scaled down, in `weight`, to at most that norm.
/// `padding_idx`, `scale_grad_by_freq` and `sparse` concern only gradients.
TORCHLET_OP(
    "embedding(Tensor input, Tensor weight, int? padding_idx=None, float? max_norm=None, float norm_type=2.0, "
    "bool scale_grad_by_freq=False, bool sparse=False) -> Tensor",
    functional)
Tensor embedding(const Tensor& input, const Tensor& weight, std::optional<int64_t> padding_idx,
                 std::optional<double> max_norm, double norm_type, bool /*scale_grad_by_freq*/, bool /*sparse*/) {
  check_index_dtype(input, "input");
  TORCHLET_CHECK(weight.dim() == 2, "weight must be [num_embeddings, embedding_dim], got shape {}", weight.shape());
  TORCHLET_CHECK(!padding_idx || (*padding_idx >= -weight.size(0) && *padding_idx < weight.size(0)),
                 "padding_idx must be within num_embeddings ({}), got {}", weight.size(0), *padding_idx);
  const Subscript rows{weight, {0}, {input}};
  if (max_norm) limit_norms(rows, *max_norm, norm_type);
  return take(rows, Negatives::kRefused);
}

}  // namespace torchlet::ops
