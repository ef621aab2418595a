#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>

namespace torchlet {

/// The most dimensions that a tensor can have.
inline constexpr int kMaxDims = 12;

/// A short list of integers, held inline: a shape, strides, a kernel size or a set of dimensions.
class Dims {
 public:
  // Slots past `size()` stay uninitialised: making and copying these is a good part of the cost of a small op.
  Dims() {}
  Dims(std::initializer_list<int64_t> values) : Dims(values.size(), values.begin()) {}
  explicit Dims(std::span<const int64_t> values) : Dims(values.size(), values.data()) {}
  Dims(const Dims& other) { *this = other; }
  Dims& operator=(const Dims& other);
  ~Dims() = default;

  static Dims filled(int64_t count, int64_t value);

  int size() const { return size_; }
  bool empty() const { return size_ == 0; }
  int64_t& operator[](int64_t index) { return values_[static_cast<size_t>(index)]; }
  int64_t operator[](int64_t index) const { return values_[static_cast<size_t>(index)]; }
  int64_t& back() { return values_[size_ - 1]; }
  int64_t back() const { return values_[size_ - 1]; }
  int64_t* begin() { return values_.data(); }
  int64_t* end() { return values_.data() + size_; }
  const int64_t* begin() const { return values_.data(); }
  const int64_t* end() const { return values_.data() + size_; }

  /// These throw rather than grow past `kMaxDims`.
  void push_back(int64_t value);
  void insert(int64_t index, int64_t value);
  void append(const Dims& values);

  void erase(int64_t index);
  /// The items in [from, to).
  Dims slice(int64_t from, int64_t to) const;
  Dims slice(int64_t from) const { return slice(from, size_); }

  /// The product of the items. Throws if it overflows.
  int64_t product() const;
  bool operator==(const Dims& other) const;

 private:
  // A span would be copied through memory at each of hundreds of calls.
  Dims(size_t count, const int64_t* values);

  int size_ = 0;
  std::array<int64_t, kMaxDims> values_;
};

/// Prints as `[2, 3]`.
void append_text(std::string& text, const Dims& dims);

/// The strides of a row-major tensor.
Dims contiguous_strides(const Dims& shape);
bool is_contiguous(const Dims& shape, const Dims& strides);

/// The shape that two shapes broadcast to. Throws if they do not.
Dims broadcast_shapes(const Dims& first, const Dims& second);

/// Turns a dimension that may count from the end into one in [0, rank). A scalar accepts 0 and -1, as in PyTorch.
int wrap_dim(int64_t dim, int64_t rank);

/// A set of dimensions as bits. Throws if one is out of range or repeated.
uint32_t dim_mask(const Dims& dims, int64_t rank);
inline bool has_dim(uint32_t mask, int dim) { return ((mask >> static_cast<unsigned>(dim)) & 1U) != 0; }

}  // namespace torchlet
