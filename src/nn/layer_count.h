#pragma once

#include "tensor/error.h"

namespace torchlet::nn {

/// Gives `count`, or throws if that many layers would take minutes and all the memory to build. `name` is the option's.
inline int64_t checked_layer_count(const char* name, int64_t count) {
  constexpr int64_t kMostLayers = 1024;
  TORCHLET_CHECK(count <= kMostLayers, "{} must be at most {}, got {}", name, kMostLayers, count);
  return count;
}

}  // namespace torchlet::nn
