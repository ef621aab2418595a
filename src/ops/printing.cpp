// Tensors as text, the way PyTorch prints them with its default options.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>

#include "ops/complex.gen.h"
#include "ops/join.gen.h"
#include "ops/layout.h"
#include "ops/printing.gen.h"
#include "ops/view.gen.h"

namespace torchlet::ops {
namespace {

constexpr int64_t kSummaryThreshold = 1000;
constexpr int64_t kEdgeItems = 3;
constexpr size_t kLineWidth = 80;
constexpr std::string_view kPrefix = "tensor(";

// The elements of a real tensor as text, all in one notation and right-aligned to one width.
class Column {
 public:
  explicit Column(const Tensor& values) {
    const auto count = static_cast<size_t>(values.numel());
    if (values.dtype() == DType::kFloat32) {
      write_floats({Dense<float>(values).data(), count});
      return;
    }
    const Dense<int64_t> integers(values);
    for (size_t at = 0; at < count; ++at) {
      texts_.push_back(format("{}", values.dtype() == DType::kBool ? Scalar(integers[at] != 0) : Scalar(integers[at])));
      width_ = std::max(width_, texts_.back().size());
    }
  }

  size_t width() const { return width_; }
  const std::string& bare(size_t at) const { return texts_[at]; }
  std::string aligned(size_t at) const {
    return std::string(width_ - std::min(width_, bare(at).size()), ' ') + bare(at);
  }

 private:
  void write_floats(std::span<const float> values) {
    const auto counts = [](float value) { return std::isfinite(value) && value != 0; };
    double smallest = INFINITY;
    double largest = 0;
    bool all_whole = true;
    for (const float value : values) {
      if (!counts(value)) continue;
      smallest = std::min<double>(smallest, std::abs(value));
      largest = std::max<double>(largest, std::abs(value));
      all_whole &= value == std::ceil(value);
    }

    const bool is_scientific = largest / smallest > 1000 || largest > 1e8 || smallest < 1e-4;
    const char* fixed = all_whole ? "%.0f." : "%.4f";
    for (const float value : values) {
      std::array<char, 32> digits{};
      std::snprintf(digits.data(), digits.size(), is_scientific ? "%.4e" : fixed, value);
      texts_.push_back(std::isfinite(value) ? digits.data() : format("{}", static_cast<double>(value)));
      if (counts(value)) width_ = std::max(width_, texts_.back().size());
    }
  }

  std::vector<std::string> texts_;
  size_t width_ = 1;
};

class Printer {
 public:
  // `shown` is the tensor without the middles of the dimensions that are cut short.
  Printer(const Dims& shape, const Tensor& shown) : shape_(shape), shown_(shown.shape()), real_(real(shown)) {
    if (shown.dtype() == DType::kComplex64) imaginary_.emplace(imag(shown));
  }

  std::string print(int dim) {
    if (dim == shape_.size()) return next_element();

    const size_t indent = kPrefix.size() + dim;
    const bool is_row = dim == shape_.size() - 1;
    const size_t width = real_.width() + 2 + (imaginary_ ? imaginary_->width() + 1 : 0);
    const size_t per_line = is_row ? std::max<size_t>((kLineWidth - indent) / width, 1) : 1;
    const std::string line_break =
        "," + std::string(is_row ? 1 : shape_.size() - 1 - dim, '\n') + std::string(indent + 1, ' ');

    std::string text = "[";
    size_t written = 0;
    const auto add = [&](const std::string& item) {
      if (written > 0) text += written % per_line == 0 ? line_break : ", ";
      text += item;
      ++written;
    };
    for (int64_t index = 0; index < shown_[dim]; ++index) {
      if (index == kEdgeItems && shown_[dim] < shape_[dim]) add(is_row ? " ..." : "...");
      add(print(dim + 1));
    }
    return text + "]";
  }

 private:
  std::string next_element() {
    const size_t at = next_++;
    if (!imaginary_) return real_.aligned(at);
    return format(imaginary_->bare(at)[0] == '-' ? "{}{}j" : "{}+{}j", real_.aligned(at), imaginary_->bare(at));
  }

  Dims shape_;
  Dims shown_;
  Column real_;
  std::optional<Column> imaginary_;
  size_t next_ = 0;
};

void add_suffix(std::string& text, const std::string& suffix) {
  const size_t last_line = text.size() - text.rfind('\n') + 1;
  text += last_line + suffix.size() + 2 > kLineWidth ? ",\n" + std::string(kPrefix.size(), ' ') : ", ";
  text += suffix;
}

}  // namespace

/// The tensor as PyTorch prints it.
TORCHLET_OP("toString(Tensor self) -> str", method)
std::string to_string(const Tensor& self) {
  std::string text(kPrefix);
  const DType dtype = self.dtype();
  bool is_implied = dtype == DType::kFloat32;
  if (self.numel() == 0) {
    text += "[]";
    if (self.dim() != 1) add_suffix(text, format("size={}", Value(self.shape()).repr()));
  } else {
    Tensor shown = self;
    for (int dim = 0; dim < self.dim() && self.numel() > kSummaryThreshold; ++dim) {
      if (self.size(dim) <= 2 * kEdgeItems) continue;
      shown = cat({slice(shown, dim, 0, kEdgeItems), slice(shown, dim, -kEdgeItems)}, dim);
    }
    text += Printer(self.shape(), shown).print(0);
    is_implied |= dtype == DType::kInt64 || dtype == DType::kBool || dtype == DType::kComplex64;
  }
  if (!is_implied) add_suffix(text, format("dtype=torch.{}", dtype));
  return text + ")";
}

}  // namespace torchlet::ops
