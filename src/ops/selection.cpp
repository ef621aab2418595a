#include "ops/selection.h"

#include <algorithm>

#include "ops/aten_scalars.gen.h"
#include "ops/copy.gen.h"
#include "ops/layout.h"
#include "ops/view.gen.h"

namespace torchlet::ops {
namespace {

using kernels::Offsets;
using kernels::Places;

// Adds each index's distance along `dim` to its offset, checking its range.
void add_positions(const Offsets& offsets, const Tensor& index, const Tensor& self, int64_t dim, int64_t stride,
                   Negatives negatives) {
  const Dense<int64_t> positions(index);
  const int64_t size = self.shape()[dim];
  const int64_t wrap = negatives == Negatives::kRefused ? 0 : size;
  const int64_t* next = positions.data();
  for (uint32_t& offset : offsets) {
    const int64_t given = *next++;
    const int64_t position = given < 0 ? given + wrap : given;
    if (static_cast<uint64_t>(position) >= static_cast<uint64_t>(size)) [[unlikely]] {
      fail<ErrorKind::kRange>("index {} is out of range [{}, {}) for dimension {} of shape {}", given, -wrap, size, dim,
                              self.shape());
    }
    offset += static_cast<uint32_t>(position) * static_cast<uint32_t>(stride);
  }
}

// Reading a tensor could reorder a storage that it shares with `self`, so that must happen before `self` is located.
void settle_if_shared(const Tensor& tensor, const Tensor& self) {
  if (&tensor.storage() == &self.storage()) self.storage().data();
}

// Row-major values that a write to `self` will not change.
Tensor list_values(const Tensor& values, const Dims& shape, const Tensor& self) {
  const bool is_ready = values.shape() == shape && values.is_contiguous() && values.dtype() == self.dtype() &&
                        &values.storage() != &self.storage();
  return is_ready ? values : copy_(Tensor::empty(shape, self.dtype()), values);
}

class Slices {
 public:
  explicit Slices(const Subscript& subscript) : subscript_(subscript) {
    for (const Tensor& index : subscript.indices) {
      index_shape_ = broadcast_shapes(index_shape_, index.shape());
      settle_if_shared(index, subscript.view);
    }
    const Dims& dims = subscript.dims;
    position_ = dims.back() - dims[0] == dims.size() - 1 ? static_cast<int>(dims[0]) : 0;
    slice_shape_ = without_indexed(subscript.view.shape());
  }

  Dims shape() const {
    Dims shape = slice_shape_.slice(0, position_);
    shape.append(index_shape_);
    shape.append(slice_shape_.slice(position_));
    return shape;
  }

  Places find(const Located& view, Negatives negatives) const {
    Offsets picked({index_shape_.product()}, {0});
    for (int which = 0; which < subscript_.dims.size(); ++which) {
      const int64_t dim = subscript_.dims[which];
      const Tensor& index = subscript_.indices[which];
      add_positions(picked, index.shape() == index_shape_ ? index : expand(index, index_shape_), subscript_.view, dim,
                    view.strides[dim], negatives);
    }
    if (picked.size() == 0 || slice_shape_.product() == 0)
      return {view.data, view.dtype, {{0}, {0}}, std::move(picked), {{}, {}}, 0};

    // The last dimensions move as one run, as far as they are dense.
    const Dims strides = without_indexed(view.strides);
    int end = slice_shape_.size();
    int64_t run = 1;
    while (end > position_ && (strides[end - 1] == run || slice_shape_[end - 1] == 1)) run *= slice_shape_[--end];
    return {view.data,
            view.dtype,
            {slice_shape_.slice(0, position_), strides},
            std::move(picked),
            {slice_shape_.slice(position_, end), strides.slice(position_)},
            static_cast<size_t>(run)};
  }

 private:
  Dims without_indexed(Dims values) const {
    for (int index = subscript_.dims.size() - 1; index >= 0; --index) values.erase(subscript_.dims[index]);
    return values;
  }

  const Subscript& subscript_;
  Dims index_shape_;
  Dims slice_shape_;
  int position_;
};

// Checked indices, as words that a write to `self` will not change.
class ElementIndices {
 public:
  ElementIndices(const Tensor& self, int axis, const Tensor& index, Negatives negatives)
      : axis_(axis), shape_(index.shape()), given_(index) {
    settle_if_shared(index, self);
    const auto count = static_cast<size_t>(index.numel());
    if (&index.storage() != &self.storage() && kernels::are_in_range({given_.data(), count}, self.shape()[axis]))
      return;
    add_positions(copied_.emplace(Dims{count}, Dims{0}), index, self, axis, 1, negatives);
  }

  kernels::IndexedElements find(const Located& self) const {
    Dims strides = self.strides;
    const auto index_stride = static_cast<size_t>(std::exchange(strides[axis_], 0));
    return {self.data,
            self.dtype,
            {shape_.slice(0, shape_.size() - 1), strides},
            static_cast<size_t>(shape_.back()),
            static_cast<size_t>(strides.back()),
            index_stride,
            copied_ ? copied_->begin() : reinterpret_cast<const uint32_t*>(given_.data()),
            copied_ ? 1U : 2U};
  }

 private:
  int axis_;
  const Dims& shape_;
  Dense<int64_t> given_;
  /// Without it, the low halves of `given_` serve.
  std::optional<Offsets> copied_;
};

}  // namespace

Tensor read_slices(const Subscript& subscript, Negatives negatives) {
  const Slices slices(subscript);
  Tensor result = Tensor::empty(slices.shape(), subscript.view.dtype());
  kernels::gather(slices.find(locate(subscript.view), negatives), result.mutable_data<std::byte>());
  return result;
}

void write_slices(const Subscript& subscript, Negatives negatives, const Tensor& values, Combine combine) {
  const Slices slices(subscript);
  const Tensor listed = list_values(values, slices.shape(), subscript.view);
  kernels::scatter(slices.find(locate_for_writing(subscript.view), negatives), listed.data<std::byte>(), combine);
}

Tensor read_elements(const Tensor& self, int axis, const Tensor& index, Negatives negatives) {
  Tensor result = Tensor::empty(index.shape(), self.dtype());
  if (result.numel() == 0) return result;
  const ElementIndices indices(self, axis, index, negatives);
  kernels::gather(indices.find(locate(self)), result.mutable_data<std::byte>());
  return result;
}

void write_elements(const Tensor& self, int axis, const Tensor& index, const Tensor& values, Combine combine) {
  if (index.numel() == 0) return;
  const ElementIndices indices(self, axis, index, Negatives::kRefused);
  const Tensor listed = list_values(values, index.shape(), self);
  kernels::scatter(indices.find(locate_for_writing(self)), listed.data<std::byte>(), combine);
}

void check_index_dtype(const Tensor& index, const char* name) {
  TORCHLET_CHECK(index.dtype() == DType::kInt64 || index.dtype() == DType::kInt32,
                 "{} must have dtype int64 or int32, got {}", name, index.dtype());
}

Tensor to_values(const Operand& values, DType dtype) {
  return values.tensor.defined() ? values.tensor : fill_(Tensor::empty({}, dtype), values);
}

void check_fill_value(const Tensor& value, DType dtype) {
  if (!value.defined() || value.numel() != 1 || value.dtype() == dtype || dtype == DType::kComplex64) return;
  TORCHLET_CHECK(value.dtype() != DType::kComplex64, "a complex value does not fit dtype {}", dtype);
  check_in_range(item(value), dtype);
}

}  // namespace torchlet::ops
