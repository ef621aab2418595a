#include "tensor/dims.h"

#include <algorithm>

#include "tensor/error.h"

namespace torchlet {
namespace {

void check_rank(int64_t rank) {
  TORCHLET_CHECK(rank <= kMaxDims, "at most {} dimensions are supported, got {}", kMaxDims, rank);
}

}  // namespace

// Lists this short copy faster in a loop than through memcpy.
[[clang::no_builtin("memcpy", "memmove")]] Dims::Dims(size_t count, const int64_t* values)
    : size_(static_cast<int>(count)) {
  check_rank(size_);
  for (int i = 0; i < size_; ++i) values_[i] = values[i];
}

[[clang::no_builtin("memcpy", "memmove")]] Dims& Dims::operator=(const Dims& other) {
  size_ = other.size_;
  for (int i = 0; i < size_; ++i) values_[i] = other.values_[i];
  return *this;
}

[[clang::no_builtin("memset")]] Dims Dims::filled(int64_t count, int64_t value) {
  check_rank(count);
  Dims dims;
  while (dims.size_ < count) dims.values_[dims.size_++] = value;
  return dims;
}

void Dims::push_back(int64_t value) {
  check_rank(size_ + 1);
  values_[size_++] = value;
}

void Dims::insert(int64_t index, int64_t value) {
  push_back(value);
  for (int i = size_ - 1; i > index; --i) std::swap(values_[i], values_[i - 1]);
}

void Dims::append(const Dims& values) {
  for (const int64_t value : values) push_back(value);
}

[[clang::no_builtin("memmove")]] void Dims::erase(int64_t index) {
  --size_;
  for (int i = static_cast<int>(index); i < size_; ++i) values_[i] = values_[i + 1];
}

Dims Dims::slice(int64_t from, int64_t to) const { return Dims(std::span(begin() + from, begin() + to)); }

int64_t Dims::product() const {
  constexpr int64_t kSmall = int64_t{1} << 31;
  int64_t result = 1;
  for (const int64_t value : *this) {
    // A checked 64-bit multiplication is a library call in WebAssembly.
    if (static_cast<uint64_t>(result | value) < kSmall) [[likely]] {
      result *= value;
    } else if (__builtin_mul_overflow(result, value, &result)) {
      fail<ErrorKind::kRange>("the number of elements in shape {} overflows", *this);
    }
  }
  return result;
}

bool Dims::operator==(const Dims& other) const {
  if (size_ != other.size_) return false;
  for (int i = 0; i < size_; ++i) {
    if (values_[i] != other.values_[i]) return false;
  }
  return true;
}

void append_text(std::string& text, const Dims& dims) {
  std::string items;
  for (const int64_t value : dims) append_item(items, format("{}", value));
  text += format("[{}]", items);
}

Dims contiguous_strides(const Dims& shape) {
  Dims strides = shape;
  uint64_t stride = 1;  // Unsigned, because an empty tensor's other sizes may be anything.
  for (int dim = shape.size() - 1; dim >= 0; --dim) {
    strides[dim] = static_cast<int64_t>(stride);
    stride *= std::max<int64_t>(shape[dim], 1);
  }
  return strides;
}

bool is_contiguous(const Dims& shape, const Dims& strides) {
  bool contiguous = true;
  uint64_t expected = 1;
  for (int dim = shape.size() - 1; dim >= 0; --dim) {
    if (shape[dim] == 0) return true;
    contiguous &= shape[dim] == 1 || strides[dim] == static_cast<int64_t>(expected);
    expected *= shape[dim];
  }
  return contiguous;
}

Dims broadcast_shapes(const Dims& first, const Dims& second) {
  const bool first_is_longer = first.size() >= second.size();
  Dims shape = first_is_longer ? first : second;
  const Dims& shorter = first_is_longer ? second : first;
  for (int dim = 0; dim < shorter.size(); ++dim) {
    int64_t& size = shape[shape.size() - shorter.size() + dim];
    if (size == 1) size = shorter[dim];
    TORCHLET_CHECK(shorter[dim] == size || shorter[dim] == 1,
                   "shapes must broadcast (counting from the end, sizes are equal or 1), got {} and {}", first, second);
  }
  return shape;
}

int wrap_dim(int64_t dim, int64_t rank) {
  const int64_t limit = std::max<int64_t>(rank, 1);
  if (dim < -limit || dim >= limit) {
    fail<ErrorKind::kRange>("dimension must be in the range [{}, {}], got {}", -limit, limit - 1, dim);
  }
  return static_cast<int>(dim < 0 ? dim + limit : dim);
}

uint32_t dim_mask(const Dims& dims, int64_t rank) {
  uint32_t mask = 0;
  for (const int64_t dim : dims) {
    const int wrapped = wrap_dim(dim, rank);
    TORCHLET_CHECK(!has_dim(mask, wrapped), "a dimension must not be named twice, got {}", dims);
    mask |= 1U << static_cast<unsigned>(wrapped);
  }
  return mask;
}

}  // namespace torchlet
