#include "ops/memory_format.h"

#include "ops/view.gen.h"

namespace torchlet::ops {
namespace {

int rank_of(std::string_view memory_format) { return memory_format == "channels_last" ? 4 : 5; }

Dims channels_moved_last(Dims values) {
  const int64_t channels = values[1];
  values.erase(1);
  values.push_back(channels);
  return values;
}

}  // namespace

bool has_format(const Tensor& tensor, std::optional<std::string_view> memory_format) {
  if (!memory_format || !memory_format->starts_with("channels")) return tensor.is_contiguous();
  return tensor.dim() == rank_of(*memory_format) &&
         torchlet::is_contiguous(channels_moved_last(tensor.shape()), channels_moved_last(tensor.strides()));
}

std::string_view nearest_format(const Tensor& tensor) {
  if (tensor.is_contiguous() || (tensor.dim() != 4 && tensor.dim() != 5)) return "contiguous_format";
  const Dims shape = channels_moved_last(tensor.shape());
  const Dims strides = channels_moved_last(tensor.strides());
  int64_t least = 1;
  for (int dim = shape.size() - 1; dim >= 0; --dim) {
    if (strides[dim] < least) return "contiguous_format";
    least = strides[dim] * shape[dim];
  }
  return tensor.dim() == 4 ? "channels_last" : "channels_last_3d";
}

Tensor empty_in_format(const Dims& shape, DType dtype, std::string_view memory_format) {
  TORCHLET_CHECK(shape.size() == rank_of(memory_format), "{} needs {} dimensions, got shape {}", memory_format,
                 rank_of(memory_format), shape);
  return movedim(Tensor::empty(channels_moved_last(shape), dtype), {-1}, {1});
}

}  // namespace torchlet::ops
