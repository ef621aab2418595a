#pragma once

#include <concepts>
#include <cstdint>

#include "tensor/dtype.h"
#include "tensor/text.h"

namespace torchlet {

/// A Python bool, int or float.
class Scalar {
 public:
  /// `kWhole` is a JavaScript number with no fraction, which may be meant as either an int or a float.
  enum class Kind : uint8_t { kBool, kInt, kWhole, kFloat };

  Scalar() = default;
  template <std::integral T>
  Scalar(T value) : kind_(std::is_same_v<T, bool> ? Kind::kBool : Kind::kInt), integer_(value) {}
  template <std::floating_point T>
  Scalar(T value) : kind_(Kind::kFloat), real_(value) {}

  /// It stays a double, which keeps the sign of zero.
  static Scalar whole(double value) {
    Scalar scalar(value);
    scalar.kind_ = Kind::kWhole;
    return scalar;
  }

  Kind kind() const { return kind_; }
  bool is_float() const { return kind_ == Kind::kFloat; }

  template <class T>
  T to() const {
    return kind_ >= Kind::kWhole ? convert_element<T>(real_) : convert_element<T>(integer_);
  }

  /// The dtype that this counts as in an op with a tensor of dtype `beside`.
  DType dtype_beside(DType beside) const {
    if (kind_ == Kind::kBool) return DType::kBool;
    const bool is_int = kind_ == Kind::kInt || (!is_float() && (beside == DType::kInt64 || beside == DType::kInt32));
    return is_int ? DType::kInt64 : DType::kFloat32;
  }

  /// Writes this as one element of `dtype`.
  void store(DType dtype, void* element) const {
    visit_dtype(dtype, [&]<class T>(T) { *static_cast<T*>(element) = to<T>(); });
  }

 private:
  Kind kind_ = Kind::kInt;
  union {
    int64_t integer_ = 0;
    double real_;
  };
};

// A template, so that plain numbers do not convert to a `Scalar` to be printed.
void append_text(std::string& text, const std::same_as<Scalar> auto& value) {
  if (value.kind() == Scalar::Kind::kBool) {
    text += value.template to<bool>() ? "True" : "False";
  } else if (value.is_float()) {
    append_text(text, value.template to<double>());
  } else {
    append_text(text, value.template to<int64_t>());
  }
}

}  // namespace torchlet
