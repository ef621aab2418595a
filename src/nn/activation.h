#pragma once

#include "nn/activation.gen.h"
#include "ops/activation.gen.h"

namespace torchlet::nn {

/// max(input, 0).
class ReLU : public Layer {
  TORCHLET_LAYER(ReLU, "bool inplace=False");

 public:
  TORCHLET_METHOD("forward(Tensor input) -> Tensor")
  Tensor compute(const Tensor& input) const { return maybe_in_place(input, ops::relu(input)); }
};

/// 1 / (1 + exp(-input)).
class Sigmoid : public Layer {
  TORCHLET_LAYER(Sigmoid, "");

 public:
  TORCHLET_METHOD("forward(Tensor input) -> Tensor")
  static Tensor compute(const Tensor& input) { return ops::sigmoid(input); }
};

/// The hyperbolic tangent.
class Tanh : public Layer {
  TORCHLET_LAYER(Tanh, "");

 public:
  TORCHLET_METHOD("forward(Tensor input) -> Tensor")
  static Tensor compute(const Tensor& input) { return ops::tanh(input); }
};

/// input × Φ(input), with the normal distribution's Φ or its approximation by tanh.
class GELU : public Layer {
  TORCHLET_LAYER(GELU, "str{none|tanh} approximate='none'");

 public:
  TORCHLET_METHOD("forward(Tensor input) -> Tensor")
  Tensor compute(const Tensor& input) const { return ops::gelu(input, options_.approximate()); }

  std::string extra_repr() const override { return describe("=approximate!"); }
};

/// Zeroes the elements from -lambd to lambd.
class Hardshrink : public Layer {
  TORCHLET_LAYER(Hardshrink, "float lambd:lambda=0.5");

 public:
  TORCHLET_METHOD("forward(Tensor input) -> Tensor")
  Tensor compute(const Tensor& input) const { return ops::hardshrink(input, options_.lambda()); }

  std::string extra_repr() const override { return describe("lambd"); }
};

/// exp(input), scaled to sum to 1 along `dim`.
class Softmax : public Layer {
  TORCHLET_LAYER(Softmax, "int? dim=None");

 public:
  TORCHLET_METHOD("forward(Tensor input) -> Tensor")
  Tensor compute(const Tensor& input) const { return ops::softmax(input, options_.dim()); }
};

}  // namespace torchlet::nn
