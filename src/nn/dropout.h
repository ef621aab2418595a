#pragma once

#include "nn/dropout.gen.h"
#include "ops/random.gen.h"

namespace torchlet::nn {

/// In training mode, zeroes each element with probability `p` and scales the rest by 1 / (1 - p).
class Dropout : public Layer {
  TORCHLET_LAYER(Dropout, "float p=0.5, bool inplace=False");

 public:
  TORCHLET_METHOD("forward(Tensor input) -> Tensor")
  Tensor compute(const Tensor& input) const {
    return maybe_in_place(input, ops::dropout(input, options_.p(), is_training()));
  }

  std::string extra_repr() const override { return describe("=p =inplace"); }

 private:
  void build() override {
    TORCHLET_CHECK(options_.p() >= 0 && options_.p() <= 1, "p must be between 0 and 1, got {}", options_.p());
  }
};

}  // namespace torchlet::nn
