#pragma once

#include "nn/padding.gen.h"
#include "ops/feature_map.h"
#include "ops/padding.gen.h"

namespace torchlet::nn {

/// What the padding layers share. `padding` is (before, after) for the last dimension, then for the one before it.
class Padding : public Layer {
 public:
  TORCHLET_METHOD("forward(Tensor input) -> Tensor")
  Tensor compute(const Tensor& input) const {
    const Value* value = fields().find("value");
    const Dims padding = option("padding").to_dims();
    if (mode() == "constant") return ops::constant_pad_nd(input, padding, value != nullptr ? value->to_scalar() : 0);
    if (mode() == "circular") ops::with_batch(input, spatial_dims());
    return ops::pad(input, padding, mode());
  }

  std::string extra_repr() const override {
    return describe(fields().find("value") != nullptr ? "=padding =value" : "padding");
  }

 protected:
  using Layer::Layer;

  virtual std::string_view mode() const { return "constant"; }
};

/// What the `ReflectionPad` layers share.
class ReflectionPadding : public Padding {
 protected:
  using Padding::Padding;

  std::string_view mode() const override { return "reflect"; }
};

/// What the `ReplicationPad` layers share.
class ReplicationPadding : public Padding {
 protected:
  using Padding::Padding;

  std::string_view mode() const override { return "replicate"; }
};

/// What the `CircularPad` layers share.
class CircularPadding : public Padding {
 protected:
  using Padding::Padding;

  std::string_view mode() const override { return "circular"; }
};

/// Pads the last dimension with zeros.
class ZeroPad1d : public Padding {
  TORCHLET_LAYER(ZeroPad1d, "int[2N] padding");
};

/// Pads the last two dimensions with zeros.
class ZeroPad2d : public Padding {
  TORCHLET_LAYER(ZeroPad2d, "int[2N] padding");
};

/// Pads the last three dimensions with zeros.
class ZeroPad3d : public Padding {
  TORCHLET_LAYER(ZeroPad3d, "int[2N] padding");
};

/// Pads the last dimension with `value`.
class ConstantPad1d : public Padding {
  TORCHLET_LAYER(ConstantPad1d, "int[2N] padding, Scalar value");
};

/// Pads the last two dimensions with `value`.
class ConstantPad2d : public Padding {
  TORCHLET_LAYER(ConstantPad2d, "int[2N] padding, Scalar value");
};

/// Pads the last three dimensions with `value`.
class ConstantPad3d : public Padding {
  TORCHLET_LAYER(ConstantPad3d, "int[2N] padding, Scalar value");
};

/// Pads the last dimension with a mirror image that leaves out the edge.
class ReflectionPad1d : public ReflectionPadding {
  TORCHLET_LAYER(ReflectionPad1d, "int[2N] padding");
};

/// Pads the last two dimensions with a mirror image that leaves out the edge.
class ReflectionPad2d : public ReflectionPadding {
  TORCHLET_LAYER(ReflectionPad2d, "int[2N] padding");
};

/// Pads the last three dimensions with a mirror image that leaves out the edge.
class ReflectionPad3d : public ReflectionPadding {
  TORCHLET_LAYER(ReflectionPad3d, "int[2N] padding");
};

/// Pads the last dimension with copies of the edge.
class ReplicationPad1d : public ReplicationPadding {
  TORCHLET_LAYER(ReplicationPad1d, "int[2N] padding");
};

/// Pads the last two dimensions with copies of the edge.
class ReplicationPad2d : public ReplicationPadding {
  TORCHLET_LAYER(ReplicationPad2d, "int[2N] padding");
};

/// Pads the last three dimensions with copies of the edge.
class ReplicationPad3d : public ReplicationPadding {
  TORCHLET_LAYER(ReplicationPad3d, "int[2N] padding");
};

/// Pads the last dimension with elements from the opposite end.
class CircularPad1d : public CircularPadding {
  TORCHLET_LAYER(CircularPad1d, "int[2N] padding");
};

/// Pads the last two dimensions with elements from the opposite end.
class CircularPad2d : public CircularPadding {
  TORCHLET_LAYER(CircularPad2d, "int[2N] padding");
};

/// Pads the last three dimensions with elements from the opposite end.
class CircularPad3d : public CircularPadding {
  TORCHLET_LAYER(CircularPad3d, "int[2N] padding");
};

}  // namespace torchlet::nn
