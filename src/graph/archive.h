#pragma once

#include "io/zip.h"
#include "tensor/value.h"

namespace torchlet::graph {

/// A .pt2 file: a ZIP archive of the program as JSON, and its tensors.
class Archive {
 public:
  /// Throws if the file is something else, or of a schema that we do not read.
  explicit Archive(const Ref<io::File>& file);

  const Value& program() const { return program_; }
  /// Such as `8.15`.
  const std::string& schema() const { return schema_; }

  /// Every parameter, buffer and constant by name, read in full. Tied ones are one tensor, and views share storage.
  Entries read_tensors() const;

 private:
  void read_folder(std::string_view folder, Entries& tensors) const;

  io::Zip zip_;
  /// With its slash.
  std::string root_;
  std::string model_name_;
  Value program_;
  std::string schema_;
};

}  // namespace torchlet::graph
