#pragma once

#include <algorithm>

#include "nn/pooling.gen.h"
#include "ops/feature_map.h"
#include "ops/pooling.h"

namespace torchlet::nn {

// Where a size is `int|int[]`, Python keeps and prints it as it was given.
TORCHLET_FRAGMENT(WINDOW, "int|int[] kernel_size, int|int[]? stride=None, int|int[] padding=0")
TORCHLET_FRAGMENT(TUPLE_WINDOW, "int[N] kernel_size, int[N]? stride=None, int[N] padding=0")
TORCHLET_FRAGMENT(MAXIMUM, "$WINDOW, int|int[] dilation=1, bool return_indices=False, bool ceil_mode=False")
TORCHLET_FRAGMENT(AVERAGE, "bool ceil_mode=False, bool count_include_pad=True")
TORCHLET_FRAGMENT(LP, "Scalar norm_type, int|int[] kernel_size, int|int[]? stride=None, bool ceil_mode=False")
TORCHLET_FRAGMENT(FRACTIONAL,
                  "int[N] kernel_size, int[N]? output_size=None, float|float[]? output_ratio=None, "
                  "bool return_indices=False, Tensor? _random_samples:random_samples=None")

/// What a pool of maxima returns: a tensor, or with `return_indices` a list of that and the indices.
struct Maxima : Value {
  operator Tensor() const { return to_tensor(); }
};

/// What the pools share.
class Pool : public Layer {
 public:
  std::string extra_repr() const override { return describe("=kernel_size =stride =padding"); }

 protected:
  using Layer::Layer;

  ops::PoolingWindow window() const {
    const Value* padding = fields().find("padding");
    const Value* dilation = fields().find("dilation");
    const Value* ceil_mode = fields().find("ceil_mode");
    return {spatial_dims(),
            option("kernel_size").to_dims(),
            option("stride").to_dims(),
            padding != nullptr ? padding->to_dims() : Dims{0},
            dilation != nullptr ? dilation->to_dims() : Dims{1},
            ceil_mode != nullptr && ceil_mode->to_bool()};
  }

  /// A missing stride becomes the kernel's size.
  void build() override {
    const Value* stride = fields().find("stride");
    if (stride != nullptr && stride->is_none()) fields().update({{"stride", option("kernel_size")}});
  }
};

/// What the pools that can give indices share.
class PoolOfMaxima : public Pool {
 public:
  /// With `return_indices`, the result is [maxima, indices], as `forward_with_indices` declares.
  TORCHLET_METHOD("forward(Tensor input) -> Tensor")
  Maxima compute(const Tensor& input) const {
    return {option("return_indices").to_bool() ? Value(pool(input, true)) : Value(std::get<0>(pool(input, false)))};
  }

  /// The maxima, and their positions within the channel.
  TORCHLET_METHOD("forward_with_indices(Tensor input) -> (Tensor, Tensor)")
  TensorPair compute_with_indices(const Tensor& input) const { return pool(input, true); }

 protected:
  using Pool::Pool;

  virtual TensorPair pool(const Tensor& input, bool with_indices) const = 0;
};

/// What the `MaxPool` layers share.
class MaxPool : public PoolOfMaxima {
 public:
  std::string extra_repr() const override { return describe("=kernel_size =stride =padding =dilation =ceil_mode"); }

 protected:
  using PoolOfMaxima::PoolOfMaxima;

  TensorPair pool(const Tensor& input, bool with_indices) const override {
    return ops::max_pool(input, window(), with_indices);
  }
};

/// What the `AdaptiveMaxPool` layers share.
class AdaptiveMaxPool : public PoolOfMaxima {
 public:
  std::string extra_repr() const override { return describe("=output_size"); }

 protected:
  using PoolOfMaxima::PoolOfMaxima;

  TensorPair pool(const Tensor& input, bool with_indices) const override {
    return ops::adaptive_max_pool(input, spatial_dims(), option("output_size"), with_indices);
  }
};

/// What the `FractionalMaxPool` layers share.
class FractionalMaxPool : public PoolOfMaxima {
 public:
  std::string extra_repr() const override { return {}; }

 protected:
  using PoolOfMaxima::PoolOfMaxima;

  TensorPair pool(const Tensor& input, bool /*with_indices*/) const override {
    return ops::fractional_max_pool(input, spatial_dims(), option("kernel_size").to_dims(), option("output_size"),
                                    option("output_ratio"), tensor("_random_samples"));
  }

  void build() override {
    ops::check_per_axis(option("kernel_size").to_dims(), spatial_dims(), 1, "kernel_size");
    const Value& ratio = option("output_ratio");
    TORCHLET_CHECK(ratio.is_none() != option("output_size").is_none(),
                   "needs either output_size or output_ratio, but not both");
    if (ratio.is_scalar()) fields().update({{"output_ratio", Value(Values(spatial_dims(), ratio))}});
    const auto is_fraction = [](const Value& item) { return item.to_double() > 0 && item.to_double() < 1; };
    const Value& ratios = option("output_ratio");
    TORCHLET_CHECK(ratios.is_none() || std::ranges::all_of(ratios.items(), is_fraction),
                   "output_ratio must be between 0 and 1, got {}", ratios.repr());
    register_buffer("_random_samples", option("_random_samples").to_tensor());
  }
};

/// What the `MaxUnpool` layers share.
class MaxUnpool : public Pool {
 public:
  /// `output_size` chooses among the sizes that pool to the input's.
  TORCHLET_METHOD("forward(Tensor input, Tensor indices, int[]? output_size=None) -> Tensor")
  Tensor compute(const Tensor& input, const Tensor& indices, const std::optional<Dims>& output_size) const {
    return ops::max_unpool(input, indices, window(), output_size);
  }

 protected:
  using Pool::Pool;
};

/// What the `AvgPool` layers share.
class AvgPool : public Pool {
 public:
  TORCHLET_METHOD("forward(Tensor input) -> Tensor")
  Tensor compute(const Tensor& input) const {
    const Value divisor = spatial_dims() > 1 ? option("divisor_override") : Value();
    return ops::average_pool(input, window(), option("count_include_pad").to_bool(),
                             from_value<std::optional<int64_t>>(divisor));
  }

 protected:
  using Pool::Pool;
};

/// What the `AdaptiveAvgPool` layers share.
class AdaptiveAvgPool : public Layer {
 public:
  TORCHLET_METHOD("forward(Tensor input) -> Tensor")
  Tensor compute(const Tensor& input) const {
    return ops::adaptive_average_pool(input, spatial_dims(), option("output_size"));
  }

 protected:
  using Layer::Layer;
};

/// What the `LPPool` layers share.
class LPPool : public Pool {
 public:
  TORCHLET_METHOD("forward(Tensor input) -> Tensor")
  Tensor compute(const Tensor& input) const { return ops::lp_pool(input, window(), option("norm_type").to_double()); }

  std::string extra_repr() const override { return describe("=norm_type =kernel_size =stride =ceil_mode"); }

 protected:
  using Pool::Pool;

  // Python leaves a missing stride as it is here.
  void build() override {}
};

/// The maximum of each window, over [batch, channels, length].
class MaxPool1d : public MaxPool {
  TORCHLET_LAYER(MaxPool1d, "$MAXIMUM");
};

/// The maximum of each window, over [batch, channels, height, width].
class MaxPool2d : public MaxPool {
  TORCHLET_LAYER(MaxPool2d, "$MAXIMUM");
};

/// The maximum of each window, over [batch, channels, depth, height, width].
class MaxPool3d : public MaxPool {
  TORCHLET_LAYER(MaxPool3d, "$MAXIMUM");
};

/// Puts the maxima from `MaxPool1d` back at their indices, among zeros.
class MaxUnpool1d : public MaxUnpool {
  TORCHLET_LAYER(MaxUnpool1d, "$TUPLE_WINDOW");
};

/// Puts the maxima from `MaxPool2d` back at their indices, among zeros.
class MaxUnpool2d : public MaxUnpool {
  TORCHLET_LAYER(MaxUnpool2d, "$TUPLE_WINDOW");
};

/// Puts the maxima from `MaxPool3d` back at their indices, among zeros.
class MaxUnpool3d : public MaxUnpool {
  TORCHLET_LAYER(MaxUnpool3d, "$TUPLE_WINDOW");
};

/// The mean of each window, over [batch, channels, length].
class AvgPool1d : public AvgPool {
  TORCHLET_LAYER(AvgPool1d, "$TUPLE_WINDOW, $AVERAGE");
};

/// The mean of each window, over [batch, channels, height, width].
class AvgPool2d : public AvgPool {
  TORCHLET_LAYER(AvgPool2d, "$WINDOW, $AVERAGE, int? divisor_override=None");
};

/// The mean of each window, over [batch, channels, depth, height, width].
class AvgPool3d : public AvgPool {
  TORCHLET_LAYER(AvgPool3d, "$WINDOW, $AVERAGE, int? divisor_override=None");
};

/// The p-norm of each window, over [batch, channels, length].
class LPPool1d : public LPPool {
  TORCHLET_LAYER(LPPool1d, "$LP");
};

/// The p-norm of each window, over [batch, channels, height, width].
class LPPool2d : public LPPool {
  TORCHLET_LAYER(LPPool2d, "$LP");
};

/// The p-norm of each window, over [batch, channels, depth, height, width].
class LPPool3d : public LPPool {
  TORCHLET_LAYER(LPPool3d, "$LP");
};

/// The maxima of windows that are chosen to give `output_size`, over [batch, channels, length].
class AdaptiveMaxPool1d : public AdaptiveMaxPool {
  TORCHLET_LAYER(AdaptiveMaxPool1d, "int|int[] output_size, bool return_indices=False");
};

/// The maxima of windows that are chosen to give `output_size`, over [batch, channels, height, width].
class AdaptiveMaxPool2d : public AdaptiveMaxPool {
  TORCHLET_LAYER(AdaptiveMaxPool2d, "int|Any[] output_size, bool return_indices=False");
};

/// The maxima of windows that are chosen to give `output_size`, over [batch, channels, depth, height, width].
class AdaptiveMaxPool3d : public AdaptiveMaxPool {
  TORCHLET_LAYER(AdaptiveMaxPool3d, "int|Any[] output_size, bool return_indices=False");
};

/// The means of windows that are chosen to give `output_size`, over [batch, channels, length].
class AdaptiveAvgPool1d : public AdaptiveAvgPool {
  TORCHLET_LAYER(AdaptiveAvgPool1d, "int|int[] output_size");
};

/// The means of windows that are chosen to give `output_size`, over [batch, channels, height, width].
class AdaptiveAvgPool2d : public AdaptiveAvgPool {
  TORCHLET_LAYER(AdaptiveAvgPool2d, "int|Any[] output_size");
};

/// The means of windows that are chosen to give `output_size`, over [batch, channels, depth, height, width].
class AdaptiveAvgPool3d : public AdaptiveAvgPool {
  TORCHLET_LAYER(AdaptiveAvgPool3d, "int|Any[] output_size");
};

/// The maxima of windows at random steps, over [batch, channels, height, width].
class FractionalMaxPool2d : public FractionalMaxPool {
  TORCHLET_LAYER(FractionalMaxPool2d, "$FRACTIONAL");
};

/// The maxima of windows at random steps, over [batch, channels, depth, height, width].
class FractionalMaxPool3d : public FractionalMaxPool {
  TORCHLET_LAYER(FractionalMaxPool3d, "$FRACTIONAL");
};

}  // namespace torchlet::nn
