#pragma once

#include "nn/linear.gen.h"
#include "ops/matmul.gen.h"

namespace torchlet::nn {

/// Returns its input.
class Identity : public Layer {
  TORCHLET_LAYER(Identity, "");

 public:
  TORCHLET_METHOD("forward(Tensor input) -> Tensor")
  static Tensor compute(const Tensor& input) { return input; }
};

/// input × weightᵀ + bias, over the last dimension.
class Linear : public Layer {
  TORCHLET_LAYER(Linear, "int in_features, int out_features, bool bias=True, $DEVICE", "Tensor weight, Tensor? bias");

 public:
  TORCHLET_METHOD("forward(Tensor input) -> Tensor")
  Tensor compute(const Tensor& input) const { return ops::linear(input, weight(), bias()); }

  std::string extra_repr() const override {
    return format("{}, bias={}", describe("=in_features =out_features"), Scalar(bias().defined()));
  }

 private:
  void build() override {
    const int64_t inputs = option_at_least("in_features", 0);
    const int64_t outputs = option_at_least("out_features", 0);
    add_parameter("weight", {outputs, inputs}, fan_in_uniform(inputs));
    add_parameter("bias", {outputs}, fan_in_uniform(inputs), options_.bias());
  }
};

/// For each output, input1 × that output's matrix of weights × input2, plus its bias.
class Bilinear : public Layer {
  TORCHLET_LAYER(Bilinear, "int in1_features, int in2_features, int out_features, bool bias=True, $DEVICE",
                 "Tensor weight, Tensor? bias");

 public:
  TORCHLET_METHOD("forward(Tensor input1, Tensor input2) -> Tensor")
  Tensor compute(const Tensor& input1, const Tensor& input2) const {
    return ops::bilinear(input1, input2, weight(), bias());
  }

 private:
  void build() override {
    const int64_t inputs = option_at_least("in1_features", 1);
    const int64_t outputs = option_at_least("out_features", 0);
    add_parameter("weight", {outputs, inputs, option_at_least("in2_features", 0)}, fan_in_uniform(inputs));
    add_parameter("bias", {outputs}, fan_in_uniform(inputs), options_.bias());
  }
};

}  // namespace torchlet::nn
