#pragma once

#include "kernels/strided.h"

namespace torchlet::kernels {

/// input × Φ(input), with the normal distribution's Φ or its approximation by tanh. It may run in place.
Loop gelu_loop(bool uses_tanh);

}  // namespace torchlet::kernels
