// Cutting a tensor into several views.
#include <algorithm>

#include "ops/axis.h"
#include "ops/copy.gen.h"
#include "ops/splitting.gen.h"
#include "ops/view.gen.h"

namespace torchlet::ops {

/// Cuts a dimension into pieces of one size, of which the last may be smaller, or of the listed sizes.
TORCHLET_OP("split(Tensor(a) self, SymInt|SymInt[] split_size, int dim=0) -> Tensor(a)[]", method)
TORCHLET_OP("split(Tensor(a) tensor:self, SymInt|SymInt[] split_size_or_sections:split_size, int dim=0) -> Tensor(a)[]",
            torch)
TORCHLET_OP("split_with_sizes(Tensor(a) self, SymInt[] split_sizes:split_size, int dim=0) -> Tensor(a)[]", torch,
            method)
Tensors split(const Tensor& self, const Value& split_size, int64_t dim) {
  const int64_t size = self.shape()[existing_dim(self, dim)];
  Tensors pieces;
  int64_t start = 0;
  if (split_size.is_list()) {
    for (const Value& length : split_size.items()) {
      pieces.push_back(narrow(self, dim, start, length.to_int()));
      start += length.to_int();
    }
    TORCHLET_CHECK(start == size, "the sizes must add up to {}, got {}", size, split_size.describe());
    return pieces;
  }

  const int64_t length = split_size.to_int();
  TORCHLET_CHECK(length > 0 || (length == 0 && size == 0), "split_size must be positive, got {}", length);
  do {
    pieces.push_back(narrow(self, dim, start, std::min(length, size - start)));
    start += length;
  } while (start < size);
  return pieces;
}

/// Cuts a dimension into at most `chunks` pieces of one size, of which the last may be smaller.
TORCHLET_OP("chunk(Tensor(a) self, int chunks, int dim=0) -> Tensor(a)[]", torch, method)
TORCHLET_OP("unsafe_chunk(Tensor self, int chunks, int dim=0) -> Tensor[]", aten)
Tensors chunk(const Tensor& self, int64_t chunks, int64_t dim) {
  TORCHLET_CHECK(chunks > 0, "chunks must be positive, got {}", chunks);
  const int64_t size = self.shape()[existing_dim(self, dim)];
  if (size > 0) return split(self, ((size - 1) / chunks) + 1, dim);
  Buffer::check_size(chunks);
  return split(self, Value(Values(static_cast<size_t>(chunks), 0)), dim);
}

/// Cuts a dimension into that many pieces, as equal as can be, or at the listed positions.
TORCHLET_OP("tensor_split.sections(Tensor(a) self, SymInt sections:cuts, int dim=0) -> Tensor(a)[]", torch, method)
TORCHLET_OP("tensor_split.indices(Tensor(a) self, SymInt[] indices:cuts, int dim=0) -> Tensor(a)[]", torch, method)
TORCHLET_OP("tensor_split.tensor(Tensor(a) self, Tensor tensor_indices_or_sections:cuts, int dim=0) -> Tensor(a)[]",
            torch, method)
Tensors tensor_split(const Tensor& self, const Value& cuts, int64_t dim) {
  const int64_t size = self.shape()[existing_dim(self, dim)];
  if (cuts.is_tensor()) {
    const Tensor given = contiguous(cuts.to_tensor());
    TORCHLET_CHECK(given.dim() <= 1, "tensor_indices_or_sections must have at most one dimension, got shape {}",
                   given.shape());
    const auto* numbers = given.data<int64_t>();
    return tensor_split(self, given.dim() == 0 ? Value(*numbers) : Value(Values(numbers, numbers + given.numel())),
                        dim);
  }

  Tensors pieces;
  int64_t start = 0;
  const auto cut_at = [&](int64_t end) { pieces.push_back(slice(self, dim, std::exchange(start, end), end)); };
  if (cuts.is_list()) {
    for (const Value& index : cuts.items()) cut_at(index.to_int());
  } else {
    const int64_t sections = cuts.to_int();
    TORCHLET_CHECK(sections > 0, "the number of sections must be positive, got {}", sections);
    Buffer::check_size(sections);
    for (int64_t piece = 1; piece < sections; ++piece)
      cut_at(start + (size / sections) + (piece <= size % sections ? 1 : 0));
  }
  cut_at(size);
  return pieces;
}

/// Every slice along a dimension.
TORCHLET_OP("unbind.int(Tensor(a) self, int dim=0) -> Tensor(a)[]", torch, method)
Tensors unbind(const Tensor& self, int64_t dim) {
  Tensors slices;
  for (int64_t index = 0; index < self.size(dim); ++index) slices.push_back(select(self, dim, index));
  return slices;
}

}  // namespace torchlet::ops
