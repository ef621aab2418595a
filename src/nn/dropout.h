#pragma once

#include "nn/dropout.gen.h"
#include "ops/dropout.gen.h"
#include "ops/random.gen.h"

namespace torchlet::nn {

// What the dropout layers share. In eval mode, each returns its input.
class DropoutLayer : public Layer {
 public:
  std::string extra_repr() const override { return describe("=p =inplace"); }

 protected:
  using Layer::Layer;

  Tensor run(Tensor (*drop)(const Tensor&, double, bool), const Tensor& input) const {
    return maybe_in_place(input, drop(input, option("p").to_double(), is_training()));
  }

 private:
  void build() override { ops::check_probability(option("p").to_double()); }
};

/// In training mode, zeroes each element with probability `p` and scales the rest by 1 / (1 - p).
class Dropout : public DropoutLayer {
  TORCHLET_LAYER(Dropout, "float p=0.5, bool inplace=False");

 public:
  TORCHLET_METHOD("forward(Tensor input) -> Tensor")
  Tensor compute(const Tensor& input) const { return run(ops::dropout, input); }
};

/// In training mode, zeroes whole channels of [batch, channels, length] with probability `p`.
class Dropout1d : public DropoutLayer {
  TORCHLET_LAYER(Dropout1d, "float p=0.5, bool inplace=False");

 public:
  TORCHLET_METHOD("forward(Tensor input) -> Tensor")
  Tensor compute(const Tensor& input) const { return run(ops::dropout1d, input); }
};

/// In training mode, zeroes whole channels of [batch, channels, height, width] with probability `p`.
class Dropout2d : public DropoutLayer {
  TORCHLET_LAYER(Dropout2d, "float p=0.5, bool inplace=False");

 public:
  TORCHLET_METHOD("forward(Tensor input) -> Tensor")
  Tensor compute(const Tensor& input) const { return run(ops::feature_dropout, input); }
};

/// In training mode, zeroes whole channels of [batch, channels, depth, height, width] with probability `p`.
class Dropout3d : public DropoutLayer {
  TORCHLET_LAYER(Dropout3d, "float p=0.5, bool inplace=False");

 public:
  TORCHLET_METHOD("forward(Tensor input) -> Tensor")
  Tensor compute(const Tensor& input) const { return run(ops::dropout3d, input); }
};

/// In training mode, drops elements in a way that keeps the mean and variance that `SELU` gives.
class AlphaDropout : public DropoutLayer {
  TORCHLET_LAYER(AlphaDropout, "float p=0.5, bool inplace=False");

 public:
  // PyTorch never passes `inplace` on from this layer.
  TORCHLET_METHOD("forward(Tensor input) -> Tensor")
  Tensor compute(const Tensor& input) const { return ops::alpha_dropout(input, options_.p(), is_training()); }
};

/// In training mode, drops whole channels in a way that keeps the mean and variance that `SELU` gives.
class FeatureAlphaDropout : public DropoutLayer {
  TORCHLET_LAYER(FeatureAlphaDropout, "float p=0.5, bool inplace=False");

 public:
  // PyTorch never passes `inplace` on from this layer.
  TORCHLET_METHOD("forward(Tensor input) -> Tensor")
  Tensor compute(const Tensor& input) const { return ops::feature_alpha_dropout(input, options_.p(), is_training()); }
};

}  // namespace torchlet::nn
