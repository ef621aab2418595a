// What `torch.save`, `torch.jit.save` and C++'s `torch::save` write. The tensors in each result are lazy.
#pragma once

#include "io/zip.h"
#include "tensor/value.h"

namespace torchlet::io {

/// The ZIP format. `pickle` is the archive's `data.pkl`.
Value read_torch_archive(const Zip& archive, const Region& pickle);

/// The format from before PyTorch 1.6, or a bare pickle such as `pickle.dump` writes.
Value read_pickle_file(const Ref<File>& file);

/// A storage as a tensor of one dimension. In a bare pickle, each is a little file in the old format.
Value read_pickled_storage(const Ref<File>& file);

}  // namespace torchlet::io
