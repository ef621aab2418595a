#include "tensor/tensor.h"

#include <algorithm>

namespace torchlet {
namespace {

// No storage holds more, but an expanded view could claim to, and so could the other sizes of an empty tensor. With
// this limit on those too, any product of one tensor's sizes fits the 32 bits that kernels count in.
constexpr int64_t kMaxElements = INT32_MAX;

int64_t count_elements(const Dims& shape) {
  int64_t count = 1;
  int64_t extent = 1;
  for (const int64_t size : shape) {
    TORCHLET_CHECK(size >= 0, "sizes must not be negative, got shape {}", shape);
    if (size > kMaxElements || (extent *= std::max<int64_t>(size, 1)) > kMaxElements) {
      fail<ErrorKind::kRange>("out of memory: a tensor's sizes must multiply to less than 2³¹, got shape {}", shape);
    }
    count *= size;
  }
  return count;
}

}  // namespace

Tensor::View::View(Ref<Storage> storage, DType dtype, const Dims& shape, int64_t numel)
    : storage(std::move(storage)), dtype(dtype), numel(numel), shape(shape), strides(contiguous_strides(shape)) {
  ++live_count_;
}

Tensor::View::~View() { --live_count_; }

Tensor Tensor::empty(const Dims& shape, DType dtype) {
  const int64_t count = count_elements(shape);
  return Tensor(new View(make_ref<Storage>(count * element_size(dtype)), dtype, shape, count));
}

Tensor Tensor::deferred(const Dims& shape, DType dtype, Ref<Storage::Source> source) {
  const int64_t count = count_elements(shape);
  return Tensor(new View(make_ref<Storage>(count * element_size(dtype), std::move(source)), dtype, shape, count));
}

Tensor Tensor::strided(Ref<Storage> storage, DType dtype, const Dims& shape, const Dims& strides, int64_t offset) {
  Tensor tensor(new View(std::move(storage), dtype, shape, count_elements(shape)));
  tensor.view_->strides = strides;
  tensor.view_->offset = offset;
  tensor.view_->is_contiguous = torchlet::is_contiguous(shape, strides);
  return tensor;
}

Tensor Tensor::over(Ref<Storage> storage, DType dtype, const Dims& shape, const Dims& strides, int64_t offset) {
  TORCHLET_CHECK(shape.size() == strides.size(), "each dimension needs one stride, got shape {} and strides {}", shape,
                 strides);

  // Doubles cannot overflow here, and are exact wherever the view might fit.
  auto last = static_cast<double>(offset);
  bool is_negative = offset < 0;
  for (int dim = 0; dim < shape.size(); ++dim) {
    is_negative |= strides[dim] < 0;
    last += (static_cast<double>(shape[dim]) - 1) * static_cast<double>(strides[dim]);
  }
  const size_t capacity = storage->size() / element_size(dtype);
  TORCHLET_CHECK(!is_negative && (count_elements(shape) == 0 || last < capacity),
                 "a view must stay inside its storage of {} elements, got shape {}, strides {} and offset {}", capacity,
                 shape, strides, offset);
  return strided(std::move(storage), dtype, shape, strides, offset);
}

Tensor Tensor::from_bytes(std::span<const std::byte> bytes, const Dims& shape, DType dtype) {
  const size_t count = bytes.size() / element_size(dtype);
  TORCHLET_CHECK(count_elements(shape) == count, "shape {} needs {} elements, got {}", shape, shape.product(), count);
  Tensor tensor = empty(shape, dtype);
  if (count > 0) std::memcpy(tensor.mutable_data<std::byte>(), bytes.data(), tensor.nbytes());
  return tensor;
}

int64_t Tensor::size(int64_t dim) const {
  if (this->dim() == 0) fail<ErrorKind::kRange>("the tensor has no dimensions, got dimension {}", dim);
  return shape()[wrap_dim(dim, this->dim())];
}

int64_t Tensor::stride(int64_t dim) const {
  size(dim);
  return strides()[wrap_dim(dim, this->dim())];
}

bool Tensor::covers_storage() const {
  if (offset() != 0 || numel() * element_size(dtype()) != storage().size()) return false;
  if (is_contiguous()) return true;

  // Dense means that, from 1 upwards, each block's size is some dimension's stride.
  for (int64_t block = 1; block < numel();) {
    int dim = 0;
    while (dim < this->dim() && (strides()[dim] != block || shape()[dim] == 1)) ++dim;
    if (dim == this->dim()) return false;
    block *= shape()[dim];
  }
  return true;
}

Tensor Tensor::restrided(const Dims& shape, const Dims& strides, int64_t offset) const {
  return strided(view_->storage, dtype(), shape, strides, offset);
}

void Tensor::become(const Tensor& other) const {
  view_->storage = other.view_->storage;
  view_->dtype = other.dtype();
  view_->is_contiguous = other.is_contiguous();
  view_->offset = other.offset();
  view_->numel = other.numel();
  view_->shape = other.shape();
  view_->strides = other.strides();
}

bool Tensor::is_alias_of(const Tensor& other) const {
  return &storage() == &other.storage() && dtype() == other.dtype() && offset() == other.offset() &&
         shape() == other.shape() && strides() == other.strides();
}

void Tensor::fail_dtype(DType expected) const { fail("expected a tensor of dtype {}, got {}", expected, dtype()); }

void check_dtype(const Tensor& tensor, DType dtype, const char* name) {
  TORCHLET_CHECK(tensor.defined(), "{} must be a tensor, got null", name);
  TORCHLET_CHECK(tensor.dtype() == dtype, "{} must have dtype {}, got {}", name, dtype, tensor.dtype());
}

void check_shape(const Tensor& tensor, const Dims& shape, const char* name) {
  TORCHLET_CHECK(tensor.shape() == shape, "{} must have shape {}, got {}", name, shape, tensor.shape());
}

}  // namespace torchlet
