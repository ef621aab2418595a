#include "ops/memory_format.h"

#include "ops/feature_map.h"

namespace torchlet::ops {
namespace {

int rank_of(std::string_view memory_format) { return memory_format == "channels_last" ? kImageRank : kImageRank + 1; }

}  // namespace

bool has_format(const Tensor& tensor, std::optional<std::string_view> memory_format) {
  if (!memory_format || !memory_format->starts_with("channels")) return tensor.is_contiguous();
  const Dims& shape = tensor.shape();
  return tensor.dim() == rank_of(*memory_format) &&
         (tensor.numel() == 0 || same_strides(shape, tensor.strides(), strides_in(Order::kChannelsLast, shape)));
}

std::string_view nearest_format(const Tensor& tensor) {
  if (suggested_order(tensor) == Order::kPlanar) return "contiguous_format";
  return tensor.dim() == kImageRank ? "channels_last" : "channels_last_3d";
}

Tensor empty_in_format(const Dims& shape, DType dtype, std::string_view memory_format) {
  TORCHLET_CHECK(shape.size() == rank_of(memory_format), "{} needs {} dimensions, got shape {}", memory_format,
                 rank_of(memory_format), shape);
  return empty_feature_map(shape, Order::kChannelsLast, Order::kChannelsLast, dtype);
}

}  // namespace torchlet::ops
