// Python's own types in a pickle, whose spelling depends on the protocol and on Python's version.
#pragma once

#include <optional>
#include <string>

#include "io/pickle.h"

namespace torchlet::io {

/// The list that `set`, `torch.Size` or Python 2's `OrderedDict` was made from, or the object itself.
const Pickled* contents_of(const Pickled& object);
/// A dict's keys and values by turns. Null has none.
Vector<Pickled*> entries_of(const Pickled* dict);

/// Python's `bytes` or `bytearray`, in any protocol's spelling, or Python 2's `str`.
std::optional<std::string> bytes_of(const Pickled& object);
/// A tuple of ints, or a `torch.Size`.
Dims dims_of(const Pickled& object);

}  // namespace torchlet::io
