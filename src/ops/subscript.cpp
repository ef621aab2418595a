#include "ops/subscript.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "ops/copy.gen.h"
#include "ops/creation.gen.h"
#include "ops/join.gen.h"
#include "ops/layout.h"
#include "ops/view.gen.h"

namespace torchlet::ops {
namespace {

bool is_ellipsis(const Value& item) { return item.is_string() && item.to_string() == "..."; }

bool is_mask(const Tensor& tensor) { return tensor.dtype() == DType::kBool || tensor.dtype() == DType::kUInt8; }

Tensor apply_slice(const Tensor& view, int dim, std::string_view text) {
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
  return slice(view, dim, bounds[0], bounds[1], bounds[2].value_or(1));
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
  Tensors rows;
  for (const Value& row : item.items()) rows.push_back(to_index_tensor(row));
  return rows.empty() ? Tensor::empty({0}, DType::kInt64) : stack(rows);
}

// A mask stands for the coordinates of its true elements, one index tensor for each of its dimensions.
void add_mask(Subscript& subscript, int dim, const Tensor& mask) {
  const Dims covered = subscript.view.shape().slice(dim, dim + mask.dim());
  TORCHLET_CHECK(mask.shape() == covered, "a mask must have the shape of the dimensions it indexes, {}, got {}",
                 covered, mask.shape());
  const Dense<bool> flags(mask);
  const auto total = static_cast<int32_t>(mask.numel());
  const int64_t count = std::count(flags.data(), flags.data() + total, true);
  const Dims strides = contiguous_strides(covered);
  for (int axis = 0; axis < mask.dim(); ++axis) {
    const Tensor coordinates = Tensor::empty({count}, DType::kInt64);
    auto* next = coordinates.mutable_data<int64_t>();
    for (int32_t at = 0; at < total; ++at) {
      if (flags[at]) *next++ = at / static_cast<int32_t>(strides[axis]) % static_cast<int32_t>(covered[axis]);
    }
    subscript.dims.push_back(dim + axis);
    subscript.indices.push_back(coordinates);
  }
}

// How many of the tensor's dimensions an item uses up.
int dims_used(const Value& item) {
  if (item.is_none() || is_ellipsis(item)) return 0;
  return item.is_tensor() && is_mask(item.to_tensor()) ? item.to_tensor().dim() : 1;
}

// Applies a tensor item at `dim`, and gives the dimension that comes next.
int add_tensor(Subscript& subscript, int dim, const Tensor& tensor) {
  TORCHLET_CHECK(is_integral(tensor.dtype()) && tensor.dtype() != DType::kInt8,
                 "an index tensor must have dtype int64, int32 or bool, got {}", tensor.dtype());
  if (is_mask(tensor)) {
    if (tensor.dim() == 0) subscript.view = unsqueeze(subscript.view, dim);
    add_mask(subscript, dim, tensor.dim() == 0 ? unsqueeze(tensor, 0) : tensor);
    return dim + std::max(tensor.dim(), 1);
  }
  if (tensor.dim() == 0) {
    subscript.view = select(subscript.view, dim, Dense<int64_t>(tensor)[0]);
    return dim;
  }
  subscript.dims.push_back(dim);
  subscript.indices.push_back(tensor);
  return dim + 1;
}

}  // namespace

Subscript resolve_subscript(const Tensor& self, ValueList items) {
  Values resolved;
  resolved.reserve(items.size());
  int used = 0;
  for (const Value& item : items) {
    const bool is_basic = item.is_int() || item.is_string() || item.is_none();
    resolved.push_back(is_basic ? item : to_index_tensor(item));
    used += dims_used(resolved.back());
  }
  if (used > self.dim()) fail<ErrorKind::kRange>("too many indices for shape {}: got {}", self.shape(), used);
  TORCHLET_CHECK(std::ranges::count_if(items, is_ellipsis) <= 1, "an index can have only one '...'");

  Subscript subscript{.view = self};
  int dim = 0;
  for (const Value& item : resolved) {
    if (item.is_int()) {
      subscript.view = select(subscript.view, dim, item.to_int());
    } else if (item.is_none()) {
      subscript.view = unsqueeze(subscript.view, dim++);
    } else if (item.is_tensor()) {
      dim = add_tensor(subscript, dim, item.to_tensor());
    } else if (is_ellipsis(item)) {
      dim += self.dim() - used;
    } else if (item.to_string() == ":") {
      ++dim;
    } else {
      subscript.view = apply_slice(subscript.view, dim++, item.to_string());
    }
  }
  return subscript;
}

}  // namespace torchlet::ops
