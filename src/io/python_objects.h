// Turns a pickle's objects into plain values: tensors, a flat state dict for a module, and inert data for the rest.
#pragma once

#include "io/pickle_context.h"

namespace torchlet::io {

/// The tensors in the result are lazy. A reference from inside an object to itself becomes `None`.
Value to_value(const Pickle& pickle, PickleContext& context);

}  // namespace torchlet::io
