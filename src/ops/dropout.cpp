// Dropout of elements and of whole channels. Outside training, each op returns its input.
#include <cmath>

#include "ops/arithmetic.gen.h"
#include "ops/copy.gen.h"
#include "ops/creation.gen.h"
#include "ops/dropout.gen.h"
#include "ops/random.gen.h"

namespace torchlet::ops {
namespace {

constexpr int kChannelDims = 2;

// One choice is made for each position in the first `chosen_dims` dimensions, and shared along the others.
Tensor drop(const Tensor& input, double p, bool train, int chosen_dims, bool keeps_moments) {
  check_probability(p);
  if (!train || p == 0 || input.numel() == 0) return input;
  check_dtype(input, DType::kFloat32, "input");
  if (p == 1) return mul(input, 0);
  TORCHLET_CHECK(input.dim() >= chosen_dims, "input must have at least {} dimensions, got shape {}", chosen_dims,
                 input.shape());

  Dims shape = input.shape().slice(0, chosen_dims);
  shape.append(Dims::filled(input.dim() - chosen_dims, 1));
  const Tensor kept = bernoulli_(Tensor::empty(shape), 1 - p);
  if (!keeps_moments) return mul(input, mul(kept, 1 / (1 - p)));

  // A dropped element takes SELU's lowest value. Scaling and shifting then restore the mean and the variance.
  constexpr double kLowest = -1.7580993408473766;
  const double scale = 1 / std::sqrt(((kLowest * kLowest * p) + 1) * (1 - p));
  return mul(addcmul(mul(rsub(kept, 1 - p), kLowest), input, kept), scale);
}

}  // namespace

TORCHLET_FRAGMENT(EXPLICIT, "Tensor input, float p, bool train")
TORCHLET_FRAGMENT(TRAINING, "Tensor input, float p=0.5, bool training:train=True, bool inplace=False")
TORCHLET_FRAGMENT(NOT_TRAINING, "Tensor input, float p=0.5, bool training:train=False, bool inplace=False")

/// In training, zeroes each element with probability `p` and scales the rest by 1 / (1 - p).
TORCHLET_OP("dropout($EXPLICIT) -> Tensor", torch, torch_)
TORCHLET_OP("dropout($TRAINING) -> Tensor", functional)
Tensor dropout(const Tensor& input, double p, bool train) { return drop(input, p, train, input.dim(), false); }

/// `dropout`, and a bool mask of the elements that it kept. It trains unless `train` is false.
TORCHLET_OP("native_dropout(Tensor input, float p, bool? train) -> (Tensor, Tensor)", torch)
TensorPair native_dropout(const Tensor& input, double p, std::optional<bool> train) {
  const Tensor factors = dropout(ones_like(input), p, train.value_or(true));
  return {mul(input, factors), to_bool(factors)};
}

/// `dropout` of whole channels of [batch, channels, ...].
TORCHLET_OP("feature_dropout($EXPLICIT) -> Tensor", torch)
TORCHLET_OP("dropout2d($TRAINING) -> Tensor", functional)
Tensor feature_dropout(const Tensor& input, double p, bool train) { return drop(input, p, train, kChannelDims, false); }

/// `dropout` of whole channels of [batch, channels, length] or [channels, length].
TORCHLET_OP("dropout1d($TRAINING) -> Tensor", functional)
Tensor dropout1d(const Tensor& input, double p, bool train) {
  TORCHLET_CHECK(input.dim() == 2 || input.dim() == 3, "input must have 2 or 3 dimensions, got shape {}",
                 input.shape());
  return drop(input, p, train, input.dim() - 1, false);
}

/// `dropout` of whole channels of [batch, channels, depth, height, width], or of that without the batch.
TORCHLET_OP("dropout3d($TRAINING) -> Tensor", functional)
Tensor dropout3d(const Tensor& input, double p, bool train) {
  constexpr int kBatchedDims = 5;
  return drop(input, p, train, input.dim() == kBatchedDims ? kChannelDims : 1, false);
}

/// In training, drops elements with probability `p` in a way that keeps the mean and variance that `selu` gives.
TORCHLET_OP("alpha_dropout($EXPLICIT) -> Tensor", torch)
TORCHLET_OP("alpha_dropout($NOT_TRAINING) -> Tensor", functional)
Tensor alpha_dropout(const Tensor& input, double p, bool train) { return drop(input, p, train, input.dim(), true); }

/// `alpha_dropout` of whole channels of [batch, channels, ...].
TORCHLET_OP("feature_alpha_dropout($EXPLICIT) -> Tensor", torch)
TORCHLET_OP("feature_alpha_dropout($NOT_TRAINING) -> Tensor", functional)
Tensor feature_alpha_dropout(const Tensor& input, double p, bool train) {
  return drop(input, p, train, kChannelDims, true);
}

}  // namespace torchlet::ops
