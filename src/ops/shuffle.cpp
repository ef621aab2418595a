// Moves elements between channels and pixels.
#include <algorithm>

#include "ops/feature_map.h"
#include "ops/shuffle.gen.h"

namespace torchlet::ops {
namespace {

using kernels::Array;

// Takes every `step`th element along `dim`, from `start`.
void pick(Array& array, int dim, int64_t start, int64_t step) {
  array.data += start * array.strides[dim] * element_size(array.dtype);
  array.strides[dim] *= step;
}

void check_image(const Tensor& self, int64_t factor) {
  TORCHLET_CHECK(self.dim() >= 3, "input must be [..., channels, height, width], got shape {}", self.shape());
  TORCHLET_CHECK(factor > 0 && factor <= INT32_MAX, "the factor must be positive, got {}", factor);
}

Tensor empty_image(const Tensor& self, const Dims& shape) {
  constexpr int64_t kManyChannels = 8;
  if (self.dim() != kImageRank) return Tensor::empty(shape, self.dtype());
  const Order stored = std::min(shape[1], self.size(1)) >= kManyChannels ? stored_order(self) : Order::kPlanar;
  return empty_feature_map(shape, stored, suggested_order(self), self.dtype());
}

// Copies between `deep` [..., channels × factor², height, width] and `wide` [..., channels, height × factor, ...].
void move_blocks(const Tensor& deep, const Tensor& wide, int64_t factor, bool widens) {
  if (deep.numel() == 0) return;
  const int channels = deep.dim() - 3;
  Dims shape = deep.shape();
  shape[channels] = wide.shape()[channels];
  const Located whole_deep = locate(deep);
  const Located whole_wide = locate(wide);

  // A copy for each place in a block keeps the rows long. But setting one up costs more than a small map's elements do,
  // so there the places are two more dimensions of a single copy.
  constexpr int64_t kSmallMap = 1024;
  const bool is_one_copy = shape.product() < kSmallMap && shape.size() + 2 <= kMaxDims;
  if (is_one_copy) shape.append({factor, factor});
  for (int64_t place = 0; place < (is_one_copy ? 1 : factor * factor); ++place) {
    Array in_deep = whole_deep;
    Array in_wide = whole_wide;
    if (is_one_copy) {
      in_deep.strides.append({in_deep.strides[channels] * factor, in_deep.strides[channels]});
      in_wide.strides.append(whole_wide.strides.slice(channels + 1));
    }
    pick(in_deep, channels, place, factor * factor);
    pick(in_wide, channels + 1, place / factor, factor);
    pick(in_wide, channels + 2, place % factor, factor);
    kernels::copy(shape, widens ? in_deep : in_wide, widens ? in_wide : in_deep);
  }
}

}  // namespace

/// Turns [..., channels × r², height, width] into [..., channels, height × r, width × r].
TORCHLET_OP("pixel_shuffle(Tensor self, int upscale_factor) -> Tensor", torch, functional)
Tensor pixel_shuffle(const Tensor& self, int64_t upscale_factor) {
  check_image(self, upscale_factor);
  const int64_t block = upscale_factor * upscale_factor;
  TORCHLET_CHECK(self.size(-3) % block == 0,
                 "input's channels must be a multiple of upscale_factor² ({}), got shape {}", block, self.shape());
  Dims shape = self.shape().slice(0, self.dim() - 3);
  shape.append(
      {self.size(-3) / block, axis_size(self.size(-2)) * upscale_factor, axis_size(self.size(-1)) * upscale_factor});
  Tensor result = empty_image(self, shape);
  move_blocks(self, result, upscale_factor, true);
  return result;
}

/// Turns [..., channels, height × r, width × r] into [..., channels × r², height, width].
TORCHLET_OP("pixel_unshuffle(Tensor self, int downscale_factor) -> Tensor", torch, functional)
Tensor pixel_unshuffle(const Tensor& self, int64_t downscale_factor) {
  check_image(self, downscale_factor);
  TORCHLET_CHECK(self.size(-2) % downscale_factor == 0 && self.size(-1) % downscale_factor == 0,
                 "input's height and width must be multiples of downscale_factor ({}), got shape {}", downscale_factor,
                 self.shape());
  Dims shape = self.shape().slice(0, self.dim() - 3);
  shape.append({Dims{self.size(-3), downscale_factor, downscale_factor}.product(), self.size(-2) / downscale_factor,
                self.size(-1) / downscale_factor});
  Tensor result = empty_image(self, shape);
  move_blocks(result, self, downscale_factor, false);
  return result;
}

/// Splits the channels into `groups` and interleaves them.
TORCHLET_OP("channel_shuffle(Tensor self, SymInt groups) -> Tensor", torch, functional)
Tensor channel_shuffle(const Tensor& self, int64_t groups) {
  TORCHLET_CHECK(self.dim() >= 3, "input must be [batch, channels, positions...], got shape {}", self.shape());
  TORCHLET_CHECK(groups > 0 && self.size(1) % groups == 0,
                 "input's channels must be a multiple of groups ({}), got shape {}", groups, self.shape());
  if (self.numel() == 0) return self.alias();

  Tensor result = empty_feature_map(self.shape(), stored_order(self), suggested_order(self), self.dtype());
  Dims shape = self.shape();
  shape[1] /= groups;
  for (int64_t group = 0; group < groups; ++group) {
    Located source = locate(self);
    Located destination = locate(result);
    pick(source, 1, group * shape[1], 1);
    pick(destination, 1, group, groups);
    kernels::copy(shape, source, destination);
  }
  return result;
}

}  // namespace torchlet::ops
