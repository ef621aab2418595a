// Reads a pickle into a description of what Python would have built. No class is looked up and nothing is called.
#pragma once

#include <span>
#include <string_view>

#include "io/file.h"
#include "tensor/value.h"

namespace torchlet::io {

/// One Python object. Objects may be shared, and may contain themselves.
struct Pickled final : Shared {
  enum class Kind : uint8_t {
    kPlain,       // None, a bool, a number or a string, in `value`.
    kBytes,       // In `value`, as a string.
    kList,        // A list, tuple or set.
    kDict,        //
    kGlobal,      // A class or function, whose dotted name is in `value`.
    kCall,        // The result of calling `callee`, which may then have been given items, entries and a state.
    kPersistent,  // Something kept outside the pickle, which `arguments` identifies.
  };

  Kind kind = Kind::kPlain;
  Value value;
  Vector<Pickled*> items;
  /// Keys and values by turns.
  Vector<Pickled*> entries;
  Pickled* callee = nullptr;
  Pickled* arguments = nullptr;
  Pickled* state = nullptr;

  /// Where a reader of the graph keeps what it made of this object.
  Ref<Shared> reading;

  /// The dotted name of a global, or of a call's callee; otherwise empty.
  std::string_view name() const;
  /// That name without its module.
  std::string_view bare_name() const { return name().substr(name().rfind('.') + 1); }
  /// A string or an int as text, by which a file names a storage.
  std::string key() const;
  /// These say that the file is damaged if there is no such item.
  Pickled& item(size_t index) const;
  Pickled& argument(size_t index) const;
  /// The value for a string key among `entries`, or null.
  Pickled* find(std::string_view key) const;
};

/// Protocols 2 to 5, from Python 2 or 3.
class Pickle {
 public:
  /// Reads the pickle at `position`, and moves that past its end.
  Pickle(File& file, int64_t& position);

  Pickled& root() const { return *root_; }
  std::span<const Ref<Pickled>> objects() const { return objects_; }

 private:
  Vector<Ref<Pickled>> objects_;
  Pickled* root_;
};

}  // namespace torchlet::io
