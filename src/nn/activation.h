#pragma once

#include "nn/activation.gen.h"
#include "ops/activation.gen.h"
#include "ops/softmax.gen.h"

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

/// Limits each element to [0, 6].
class ReLU6 : public Layer {
  TORCHLET_LAYER(ReLU6, "bool inplace=False");

 public:
  TORCHLET_METHOD("forward(Tensor input) -> Tensor")
  Tensor compute(const Tensor& input) const { return maybe_in_place(input, ops::relu6(input)); }
};

/// Limits each element to [min_val, max_val].
class Hardtanh : public Layer {
  TORCHLET_LAYER(Hardtanh, "float min_val=-1.0, float max_val=1.0, bool inplace=False");

 public:
  TORCHLET_METHOD("forward(Tensor input) -> Tensor")
  Tensor compute(const Tensor& input) const {
    return maybe_in_place(input, ops::hardtanh(input, options_.min_val(), options_.max_val()));
  }

 private:
  void build() override {
    TORCHLET_CHECK(options_.min_val() < options_.max_val(), "min_val must be below max_val, got {} and {}",
                   options_.min_val(), options_.max_val());
  }
};

/// Replaces the elements that are not above `threshold` with `value`.
class Threshold : public Layer {
  TORCHLET_LAYER(Threshold, "float threshold, float value, bool inplace=False");

 public:
  TORCHLET_METHOD("forward(Tensor input) -> Tensor")
  Tensor compute(const Tensor& input) const {
    return maybe_in_place(input, ops::threshold(input, options_.threshold(), options_.value()));
  }
};

/// input where it is positive, and negative_slope × input elsewhere.
class LeakyReLU : public Layer {
  TORCHLET_LAYER(LeakyReLU, "float negative_slope=0.01, bool inplace=False");

 public:
  TORCHLET_METHOD("forward(Tensor input) -> Tensor")
  Tensor compute(const Tensor& input) const {
    return maybe_in_place(input, ops::leaky_relu(input, options_.negative_slope()));
  }
};

/// `LeakyReLU` with a learnt slope, or one for each channel.
class PReLU : public Layer {
  TORCHLET_LAYER(PReLU, "int num_parameters=1, float init=0.25, $DEVICE", "Tensor weight");

 public:
  TORCHLET_METHOD("forward(Tensor input) -> Tensor")
  Tensor compute(const Tensor& input) const { return ops::prelu(input, weight()); }

  std::string extra_repr() const override { return describe("=num_parameters"); }

 private:
  void build() override {
    add_parameter("weight", {option_at_least("num_parameters", 0)}, ops::Distribution::constant(options_.init()));
  }
};

/// `LeakyReLU` with slopes drawn from [lower, upper) in training mode, and otherwise their mean.
class RReLU : public Layer {
  TORCHLET_LAYER(RReLU, "float lower=0.125, float upper=0.3333333333333333, bool inplace=False");

 public:
  TORCHLET_METHOD("forward(Tensor input) -> Tensor")
  Tensor compute(const Tensor& input) const {
    return maybe_in_place(input, ops::rrelu(input, options_.lower(), options_.upper(), is_training()));
  }
};

/// input where it is positive, and alpha × (exp(input) - 1) elsewhere.
class ELU : public Layer {
  TORCHLET_LAYER(ELU, "float alpha=1.0, bool inplace=False");

 public:
  TORCHLET_METHOD("forward(Tensor input) -> Tensor")
  Tensor compute(const Tensor& input) const { return maybe_in_place(input, ops::elu(input, options_.alpha())); }
};

/// input where it is positive, and alpha × (exp(input / alpha) - 1) elsewhere.
class CELU : public Layer {
  TORCHLET_LAYER(CELU, "float alpha=1.0, bool inplace=False");

 public:
  TORCHLET_METHOD("forward(Tensor input) -> Tensor")
  Tensor compute(const Tensor& input) const { return maybe_in_place(input, ops::celu(input, options_.alpha())); }
};

/// `ELU`, scaled so that it keeps a mean of 0 and a variance of 1.
class SELU : public Layer {
  TORCHLET_LAYER(SELU, "bool inplace=False");

 public:
  TORCHLET_METHOD("forward(Tensor input) -> Tensor")
  Tensor compute(const Tensor& input) const { return maybe_in_place(input, ops::selu(input)); }
};

/// input × sigmoid(input).
class SiLU : public Layer {
  TORCHLET_LAYER(SiLU, "bool inplace=False");

 public:
  TORCHLET_METHOD("forward(Tensor input) -> Tensor")
  Tensor compute(const Tensor& input) const { return maybe_in_place(input, ops::silu(input)); }
};

/// input × tanh(softplus(input)).
class Mish : public Layer {
  TORCHLET_LAYER(Mish, "bool inplace=False");

 public:
  TORCHLET_METHOD("forward(Tensor input) -> Tensor")
  Tensor compute(const Tensor& input) const { return maybe_in_place(input, ops::mish(input)); }
};

/// input / 6 + 1 / 2, limited to [0, 1].
class Hardsigmoid : public Layer {
  TORCHLET_LAYER(Hardsigmoid, "bool inplace=False");

 public:
  TORCHLET_METHOD("forward(Tensor input) -> Tensor")
  Tensor compute(const Tensor& input) const { return maybe_in_place(input, ops::hardsigmoid(input)); }

  std::string extra_repr() const override { return {}; }
};

/// input × hardsigmoid(input).
class Hardswish : public Layer {
  TORCHLET_LAYER(Hardswish, "bool inplace=False");

 public:
  TORCHLET_METHOD("forward(Tensor input) -> Tensor")
  Tensor compute(const Tensor& input) const { return maybe_in_place(input, ops::hardswish(input)); }

  std::string extra_repr() const override { return {}; }
};

/// log(1 + exp(beta × input)) / beta, or the input itself where beta × input is above `threshold`.
class Softplus : public Layer {
  TORCHLET_LAYER(Softplus, "float beta=1.0, float threshold=20.0");

 public:
  TORCHLET_METHOD("forward(Tensor input) -> Tensor")
  Tensor compute(const Tensor& input) const { return ops::softplus(input, options_.beta(), options_.threshold()); }
};

/// log(sigmoid(input)), without underflow.
class LogSigmoid : public Layer {
  TORCHLET_LAYER(LogSigmoid, "");

 public:
  TORCHLET_METHOD("forward(Tensor input) -> Tensor")
  static Tensor compute(const Tensor& input) { return ops::logsigmoid(input); }
};

/// input / (1 + |input|).
class Softsign : public Layer {
  TORCHLET_LAYER(Softsign, "");

 public:
  TORCHLET_METHOD("forward(Tensor input) -> Tensor")
  static Tensor compute(const Tensor& input) { return ops::softsign(input); }
};

/// The first half along `dim`, times the sigmoid of the second.
class GLU : public Layer {
  TORCHLET_LAYER(GLU, "int dim=-1");

 public:
  TORCHLET_METHOD("forward(Tensor input) -> Tensor")
  Tensor compute(const Tensor& input) const { return ops::glu(input, options_.dim()); }
};

/// Zeroes the elements from -lambd to lambd.
class Hardshrink : public Layer {
  TORCHLET_LAYER(Hardshrink, "float lambd:lambda=0.5");

 public:
  TORCHLET_METHOD("forward(Tensor input) -> Tensor")
  Tensor compute(const Tensor& input) const { return ops::hardshrink(input, options_.lambda()); }

  std::string extra_repr() const override { return describe("lambd"); }
};

/// Moves each element towards zero by `lambd`, stopping there.
class Softshrink : public Layer {
  TORCHLET_LAYER(Softshrink, "float lambd:lambda=0.5");

 public:
  TORCHLET_METHOD("forward(Tensor input) -> Tensor")
  Tensor compute(const Tensor& input) const { return ops::softshrink(input, options_.lambda()); }

  std::string extra_repr() const override { return describe("lambd"); }
};

/// input - tanh(input).
class Tanhshrink : public Layer {
  TORCHLET_LAYER(Tanhshrink, "");

 public:
  TORCHLET_METHOD("forward(Tensor input) -> Tensor")
  static Tensor compute(const Tensor& input) { return ops::tanhshrink(input); }
};

/// exp(input), scaled to sum to 1 along `dim`.
class Softmax : public Layer {
  TORCHLET_LAYER(Softmax, "int? dim=None");

 public:
  TORCHLET_METHOD("forward(Tensor input) -> Tensor")
  Tensor compute(const Tensor& input) const { return ops::softmax(input, options_.dim()); }
};

/// The softmax of -input.
class Softmin : public Layer {
  TORCHLET_LAYER(Softmin, "int? dim=None");

 public:
  TORCHLET_METHOD("forward(Tensor input) -> Tensor")
  Tensor compute(const Tensor& input) const { return ops::softmin(input, options_.dim()); }
};

/// The logarithm of `Softmax`, without its overflow.
class LogSoftmax : public Layer {
  TORCHLET_LAYER(LogSoftmax, "int? dim=None");

 public:
  TORCHLET_METHOD("forward(Tensor input) -> Tensor")
  Tensor compute(const Tensor& input) const { return ops::log_softmax(input, options_.dim()); }
};

/// The softmax over the channels of each pixel.
class Softmax2d : public Layer {
  TORCHLET_LAYER(Softmax2d, "");

 public:
  TORCHLET_METHOD("forward(Tensor input) -> Tensor")
  static Tensor compute(const Tensor& input) {
    TORCHLET_CHECK(input.dim() == 3 || input.dim() == 4, "input must have 3 or 4 dimensions, got shape {}",
                   input.shape());
    return ops::softmax(input, -3);
  }
};

}  // namespace torchlet::nn
