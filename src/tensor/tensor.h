#pragma once

#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <span>
#include <vector>

#include "tensor/dims.h"
#include "tensor/dtype.h"
#include "tensor/error.h"
#include "tensor/storage.h"

namespace torchlet {

/// A strided view of a storage. Copies of a `Tensor` are the same tensor, and one that is default-constructed is
/// Python's `None`. The shape, strides and offset are always those that PyTorch would have.
class [[clang::trivial_abi]] Tensor {
 public:
  Tensor() = default;

  /// A row-major tensor with uninitialised elements.
  static Tensor empty(const Dims& shape, DType dtype = DType::kFloat32);
  /// A row-major tensor whose elements `source` produces at first use.
  static Tensor deferred(const Dims& shape, DType dtype, Ref<Storage::Source> source);
  /// A view of `storage`, with strides and offset in elements. Throws if it would reach outside.
  static Tensor over(Ref<Storage> storage, DType dtype, const Dims& shape, const Dims& strides, int64_t offset);

  /// Copies `values` into a tensor of the given shape, or of one dimension.
  template <class T>
  static Tensor of(std::span<const T> values, const Dims& shape) {
    return from_bytes(std::as_bytes(values), shape, dtype_of<T>());
  }
  template <class T>
  static Tensor of(std::initializer_list<T> values, const Dims& shape) {
    return of(std::span(values.begin(), values.size()), shape);
  }
  template <class T>
  static Tensor of(std::initializer_list<T> values) {
    return of(values, {static_cast<int64_t>(values.size())});
  }
  static Tensor from_bytes(std::span<const std::byte> bytes, const Dims& shape, DType dtype);

  bool defined() const { return static_cast<bool>(view_); }
  DType dtype() const { return view_->dtype; }
  int dim() const { return view_->shape.size(); }
  const Dims& shape() const { return view_->shape; }
  const Dims& strides() const { return view_->strides; }
  /// These accept a dimension that counts from the end.
  int64_t size(int64_t dim) const;
  int64_t stride(int64_t dim) const;
  int64_t offset() const { return view_->offset; }
  int64_t numel() const { return view_->numel; }
  size_t nbytes() const { return static_cast<size_t>(numel()) * element_size(dtype()); }
  bool is_contiguous() const { return view_->is_contiguous; }
  /// True if the elements are exactly those of the storage, once each, in any order.
  bool covers_storage() const;
  Storage& storage() const { return *view_->storage; }

  /// The first element; the others are at `strides()`. `T` is the dtype's type, or `std::byte` for any.
  /// This undoes a layout chosen for speed, so ops that may see large inputs read through `ops/layout.h`.
  template <class T>
  const T* data() const {
    return reinterpret_cast<const T*>(storage().data() + byte_offset<T>());
  }
  /// As `data`, and drops whatever was cached about the old contents.
  template <class T>
  T* mutable_data() const {
    return reinterpret_cast<T*>(storage().mutable_data() + byte_offset<T>());
  }

  /// Another view of the same storage. The caller knows that it stays inside.
  Tensor restrided(const Dims& shape, const Dims& strides, int64_t offset) const;
  /// A new tensor with the same elements in the same storage.
  Tensor alias() const { return restrided(shape(), strides(), offset()); }
  /// Makes this tensor, and every copy of it, the view that `other` is.
  void become(const Tensor& other) const;

  /// Python's `is`.
  bool is_same(const Tensor& other) const { return view_.get() == other.view_.get(); }
  /// True if both see the same elements in the same arrangement.
  bool is_alias_of(const Tensor& other) const;
  /// How many copies of this tensor exist.
  int use_count() const { return view_->references(); }

  /// The handle by which JavaScript knows this tensor, or 0.
  int32_t& host_handle() const { return view_->host_handle; }

  /// How many tensors exist.
  static int live_count() { return live_count_; }

 private:
  friend class Value;

  struct View final : Shared {
    View(Ref<Storage> storage, DType dtype, const Dims& shape, int64_t numel);
    ~View() override;

    Ref<Storage> storage;
    DType dtype;
    bool is_contiguous = true;
    int32_t host_handle = 0;
    int64_t offset = 0;
    int64_t numel;
    Dims shape;
    Dims strides;
  };

  explicit Tensor(View* view) : view_(view) {}
  static Tensor strided(Ref<Storage> storage, DType dtype, const Dims& shape, const Dims& strides, int64_t offset);

  template <class T>
  size_t byte_offset() const {
    if constexpr (std::is_same_v<T, std::byte>) {
      return static_cast<size_t>(offset()) * element_size(dtype());
    } else {
      if (dtype() != dtype_of<T>()) [[unlikely]]
        fail_dtype(dtype_of<T>());
      return static_cast<size_t>(offset()) * sizeof(T);
    }
  }
  [[noreturn]] void fail_dtype(DType expected) const;

  static inline int live_count_ = 0;
  Ref<View> view_;
};

using Tensors = Vector<Tensor>;

/// Borrowed tensors, from braces or a vector.
class TensorList : public std::span<const Tensor> {
 public:
  using span::span;
  TensorList(std::span<const Tensor> tensors) : span(tensors) {}
  TensorList(std::initializer_list<Tensor> tensors) : span(tensors.begin(), tensors.size()) {}
};

/// Throws unless `tensor` has `dtype`. `name` is the argument's.
void check_dtype(const Tensor& tensor, DType dtype, const char* name);
/// Throws unless `tensor` has `shape`.
void check_shape(const Tensor& tensor, const Dims& shape, const char* name);

}  // namespace torchlet
