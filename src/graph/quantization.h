#pragma once

#include "nn/module.h"

namespace torchlet {

/// Rounds to int8, in place, the weights of the linear, recurrent, attention and embedding layers and the exported
/// programs in `model`, or only of those that are among `parts` or inside one. If it throws, nothing has changed.
void quantize_dynamic(nn::Module& model, std::span<nn::Module* const> parts);
inline void quantize_dynamic(nn::Module& model) { quantize_dynamic(model, model.modules()); }

}  // namespace torchlet
