#pragma once

#include "nn/module.h"
#include "nn/weight_update.h"

namespace torchlet::nn {

/// The half of `Module::load_state_dict` that can fail. It reads the weights into `update`, and changes no module.
IncompatibleKeys prepare_load(const Module& module, const Value& state_dict, const LoadOptions& options,
                              WeightUpdate& update);

}  // namespace torchlet::nn
