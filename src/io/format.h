// Tells what a file is from its first bytes.
#pragma once

#include "io/file.h"

namespace torchlet::io {

enum class Format : uint8_t { kSafetensors, kZip, kTar, kPickle, kNpy, kJson };

/// Throws for any other file, naming what it is where that can be told.
Format detect_format(File& file);

}  // namespace torchlet::io
