#pragma once

#include <map>

#include "nn/module.h"

namespace torchlet::nn {

/// Makes deep copies. Whatever was shared among its originals (modules, tensors, storage) is shared among the copies.
class Cloner {
 public:
  ModulePtr clone(const Module& module);
  Tensor clone(const Tensor& tensor);

 private:
  void fill(const Module& original, const ModulePtr& copy, bool in_place);

  std::map<const void*, ModulePtr> modules_;
  /// By the original's view; and by its storage, for some tensor on the new one.
  std::map<const void*, Tensor> tensors_;
};

}  // namespace torchlet::nn
