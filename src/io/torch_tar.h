// The tar archive that PyTorch 0.1 saved, in which torchvision's first weights are still passed around.
#pragma once

#include "io/file.h"
#include "tensor/value.h"

namespace torchlet::io {

/// The tensors in the result are lazy. Throws for any other tar archive.
Value read_torch_tar(const Ref<File>& file);

}  // namespace torchlet::io
