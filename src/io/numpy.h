// NumPy's arrays: in .npy and .npz files, and in pickles.
#pragma once

#include "io/pickle.h"
#include "io/zip.h"

namespace torchlet::io {

inline constexpr std::string_view kNpyMagic = "\x93NUMPY";

/// A lazy tensor.
Value read_npy(const Region& region);
/// A dict of lazy tensors, which is empty if the archive has no .npy entry.
Value read_npz(const Zip& archive);

/// The tensor or number that a call stands for, if it is one of NumPy's ways to pickle numbers.
std::optional<Value> read_pickled_numpy(const Pickled& call);

}  // namespace torchlet::io
