#include "ops/subscript.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "ops/axis.h"
#include "ops/creation.gen.h"
#include "ops/join.gen.h"
#include "ops/layout.h"
#include "ops/masking.gen.h"
#include "ops/view.gen.h"

namespace torchlet::ops {
namespace {

bool is_ellipsis(const Value& item) { return item.is_string() && item.to_string() == "..."; }

bool is_mask(const Tensor& tensor) { return tensor.dtype() == DType::kBool || tensor.dtype() == DType::kUInt8; }

Slice parse_slice(std::string_view text) {
  std::array<std::optional<int64_t>, 3> bounds;
  size_t field = 0;
  for (const char *at = text.data(), *end = at + text.size(); at < end && field < bounds.size();) {
    if (*at == ' ' || *at == ':') {
      field += *at++ == ':' ? 1 : 0;
      continue;
    }
    int64_t number = 0;
    const auto [next, error] = std::from_chars(at, end, number);
    if (error != std::errc() || bounds[field]) {
      field = bounds.size();
      break;
    }
    bounds[field] = number;
    at = next;
  }
  if (field == 0 || field >= bounds.size()) {
    fail<ErrorKind::kType>("a string index must be a slice such as '1:-1' or '::2', or '...', got '{}'", text);
  }
  return {bounds[0], bounds[1], bounds[2].value_or(1)};
}

// Nested arrays of integers or booleans.
Tensor to_index_tensor(const Value& item) {
  if (item.is_tensor()) return item.to_tensor();
  if (item.kind() == Value::Kind::kBool) return full({}, item.to_bool());
  if (item.is_int()) return full({}, item.to_int());
  if (!item.is_list()) {
    fail<ErrorKind::kType>("an index must be an integer, a slice, null, '...', an array or a tensor, got {}",
                           item.describe());
  }

  const std::span<const Value> items = item.items();
  if (std::ranges::all_of(items, &Value::is_int)) {
    Tensor positions = Tensor::empty({items.size()}, DType::kInt64);
    std::ranges::transform(items, positions.mutable_data<int64_t>(), &Value::to_int);
    return positions;
  }
  Tensors rows;
  for (const Value& row : items) rows.push_back(to_index_tensor(row));
  return stack(rows);
}

// Builds the view one dimension at a time, so that a whole subscript makes only one tensor.
class Resolver {
 public:
  explicit Resolver(const Tensor& self) : self_(self), offset_(self.offset()) {}

  void keep(int count) {
    for (; count > 0; --count, ++next_) add_dim(self_.shape()[next_], self_.strides()[next_]);
  }

  void add_position(int64_t index) { offset_ += offset_of_position(self_, next_++, index); }

  void add_slice(const Slice& slice) {
    keep(1);
    offset_ += slice.apply(shape_.back(), strides_.back());
  }

  void add_new_dim() { add_dim(1, next_ < self_.dim() ? self_.shape()[next_] * self_.strides()[next_] : 1); }

  void add_tensor(const Tensor& tensor) {
    TORCHLET_CHECK(is_integral(tensor.dtype()) && tensor.dtype() != DType::kInt8,
                   "an index tensor must have dtype int64, int32 or bool, got {}", tensor.dtype());
    if (is_mask(tensor)) {
      add_mask(tensor);
    } else if (tensor.dim() == 0) {
      add_position(Dense<int64_t>(tensor)[0]);
    } else {
      keep(1);
      pick_from_last(tensor);
    }
  }

  Subscript finish() {
    keep(self_.dim() - next_);
    subscript_.view = self_.restrided(shape_, strides_, offset_);
    return std::move(subscript_);
  }

 private:
  void add_dim(int64_t size, int64_t stride) {
    shape_.push_back(size);
    strides_.push_back(stride);
  }

  void pick_from_last(const Tensor& positions) {
    subscript_.dims.push_back(shape_.size() - 1);
    subscript_.indices.push_back(positions);
  }

  // A mask stands for the coordinates of its true elements. Where its dimensions merge into one, so do those.
  void add_mask(const Tensor& mask) {
    const Dims covered = self_.shape().slice(next_, next_ + mask.dim());
    TORCHLET_CHECK(mask.shape() == covered, "a mask must have the shape of the dimensions it indexes, {}, got {}",
                   covered, mask.shape());
    if (self_.is_contiguous() || mask.dim() == 0) {
      next_ += mask.dim();
      add_dim(mask.numel(), self_.shape().slice(next_).product());
      pick_from_last(true_positions(mask));
      return;
    }
    for (const Tensor& coordinates : nonzero_coordinates(mask)) {
      keep(1);
      pick_from_last(coordinates);
    }
  }

  const Tensor& self_;
  /// The first of its dimensions that no item has used.
  int next_ = 0;
  Dims shape_;
  Dims strides_;
  int64_t offset_;
  Subscript subscript_;
};

}  // namespace

Subscript resolve_subscript(const Tensor& self, ValueList items) {
  Tensors tensors;
  int used = 0;
  int ellipses = 0;
  for (const Value& item : items) {
    if (is_ellipsis(item)) {
      ++ellipses;
    } else if (item.is_int() || item.is_string()) {
      ++used;
    } else if (!item.is_none()) {
      tensors.push_back(to_index_tensor(item));
      used += is_mask(tensors.back()) ? tensors.back().dim() : 1;
    }
  }
  if (used > self.dim()) fail<ErrorKind::kRange>("too many indices for shape {}: got {}", self.shape(), used);
  TORCHLET_CHECK(ellipses <= 1, "an index can have only one '...'");

  Resolver resolver(self);
  const Tensor* next_tensor = tensors.data();
  for (const Value& item : items) {
    if (item.is_int()) {
      resolver.add_position(item.to_int());
    } else if (item.is_none()) {
      resolver.add_new_dim();
    } else if (!item.is_string()) {
      resolver.add_tensor(*next_tensor++);
    } else if (const std::string_view text = item.to_string(); text == ":") {
      resolver.keep(1);
    } else if (text == "...") {
      resolver.keep(self.dim() - used);
    } else {
      resolver.add_slice(parse_slice(text));
    }
  }
  return resolver.finish();
}

}  // namespace torchlet::ops
