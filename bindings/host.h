// What a file of host functions needs. They are declared like ops, for the TypeScript package's own use, and may take
// and return modules.
#pragma once

#include "nn/module.h"
#include "ops/op.h"
#include "ops/schema.h"

namespace torchlet::bindings {

/// Every host function, in the order that the TypeScript package knows them by.
std::span<const Function> function_table();

}  // namespace torchlet::bindings
