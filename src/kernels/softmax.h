#pragma once

#include "kernels/axis.h"

namespace torchlet::kernels {

/// The softmax of each line. `output` may be `input`.
void softmax(const Axis& axis, const float* input, float* output);

/// The logarithm of that. `output` must not overlap `input`.
void log_softmax(const Axis& axis, const float* input, float* output);

}  // namespace torchlet::kernels
