#pragma once

#include "nn/upsampling.gen.h"
#include "ops/interpolation.gen.h"

namespace torchlet::nn {

TORCHLET_FRAGMENT(SIZE, "int|int[]? size=None, float|float[]? scale_factor=None")

/// What the resizing layers share.
class Resizing : public Layer {
 public:
  std::string extra_repr() const override {
    return format("{}, mode='{}'", describe(option("scale_factor").is_none() ? "=size" : "=scale_factor"), mode());
  }

 protected:
  using Layer::Layer;

  virtual std::string_view mode() const = 0;
};

/// Resizes the dimensions after the channels, to `size` or by `scale_factor`.
class Upsample : public Resizing {
  TORCHLET_LAYER(Upsample,
                 "$SIZE, str{nearest|nearest-exact|linear|bilinear|bicubic|trilinear|area} mode='nearest', "
                 "bool? align_corners=None, bool? recompute_scale_factor=None");

 public:
  TORCHLET_METHOD("forward(Tensor input) -> Tensor")
  Tensor compute(const Tensor& input) const {
    return ops::interpolate(input, options_.size(), options_.scale_factor(), mode(), options_.align_corners(),
                            options_.recompute_scale_factor());
  }

 private:
  std::string_view mode() const override { return options_.mode(); }
};

/// `Upsample` in mode 'nearest'.
class UpsamplingNearest2d : public Resizing {
  TORCHLET_LAYER(UpsamplingNearest2d, "$SIZE");

 public:
  TORCHLET_METHOD("forward(Tensor input) -> Tensor")
  Tensor compute(const Tensor& input) const {
    return ops::interpolate(input, options_.size(), options_.scale_factor());
  }

 private:
  std::string_view mode() const override { return "nearest"; }
};

/// `Upsample` in mode 'bilinear' with `align_corners`.
class UpsamplingBilinear2d : public Resizing {
  TORCHLET_LAYER(UpsamplingBilinear2d, "$SIZE");

 public:
  TORCHLET_METHOD("forward(Tensor input) -> Tensor")
  Tensor compute(const Tensor& input) const {
    return ops::upsample_bilinear(input, options_.size(), options_.scale_factor());
  }

 private:
  std::string_view mode() const override { return "bilinear"; }
};

}  // namespace torchlet::nn
