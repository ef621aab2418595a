#pragma once

#include "nn/distance.gen.h"
#include "ops/distance.gen.h"

namespace torchlet::nn {

/// The cosine of the angle between vectors that lie along `dim`.
class CosineSimilarity : public Layer {
  TORCHLET_LAYER(CosineSimilarity, "int dim=1, float eps=1e-08");

 public:
  TORCHLET_METHOD("forward(Tensor x1, Tensor x2) -> Tensor")
  Tensor compute(const Tensor& x1, const Tensor& x2) const {
    return ops::cosine_similarity(x1, x2, options_.dim(), options_.eps());
  }

  std::string extra_repr() const override { return {}; }
};

/// The p-norm of x1 - x2 + eps over the last dimension.
class PairwiseDistance : public Layer {
  TORCHLET_LAYER(PairwiseDistance, "float p=2.0, float eps=1e-06, bool keepdim=False");

 public:
  TORCHLET_METHOD("forward(Tensor x1, Tensor x2) -> Tensor")
  Tensor compute(const Tensor& x1, const Tensor& x2) const {
    return ops::pairwise_distance(x1, x2, options_.p(), options_.eps(), options_.keepdim());
  }

  std::string extra_repr() const override { return {}; }
};

}  // namespace torchlet::nn
