#include "nn/cloner.h"

#include "ops/generator.h"

namespace torchlet::nn {

ModulePtr Cloner::clone(const Module& module) {
  if (const auto found = modules_.find(&module); found != modules_.end()) return found->second;
  module.check_usable();
  const ops::GeneratorCheckpoint unchanged;
  ModulePtr copy = module.clone_class();
  fill(module, copy, module.rebuilds_when_cloned());
  return copy;
}

Tensor Cloner::clone(const Tensor& tensor) {
  if (!tensor.defined()) return {};
  Tensor& copy = tensors_[Value(tensor).object()];
  if (copy.defined()) return copy;

  Storage& storage = tensor.storage();
  Tensor& bytes = tensors_[&storage];
  // A compact form never changes, so the two can share it.
  if (Storage::Source* source = storage.source(); !bytes.defined() && source != nullptr && source->compact_size > 0)
    bytes = Tensor::deferred({storage.size()}, DType::kUInt8, Ref(source));
  if (!bytes.defined()) bytes = Tensor::from_bytes({storage.data(), storage.size()}, {storage.size()}, DType::kUInt8);
  return copy = Tensor::over(Ref(&bytes.storage()), tensor.dtype(), tensor.shape(), tensor.strides(), tensor.offset());
}

// With `in_place`, the copy's members already refer to its tensors and children, so those objects are kept.
void Cloner::fill(const Module& original, const ModulePtr& copy, bool in_place) {
  modules_.emplace(&original, copy);
  copy->name_ = original.name_;
  copy->training_ = original.training_;
  copy->caller_ = original.caller_;

  Slots slots;
  for (Slot slot : original.slots_) {
    const Slot* rebuilt = in_place ? copy->slots_.find(slot.name) : nullptr;
    if (slot.module && rebuilt != nullptr && rebuilt->module) {
      fill(*slot.module, rebuilt->module, true);
      slot.module = rebuilt->module;
    } else if (slot.module) {
      slot.module = clone(*slot.module);
    } else if (slot.tensor.defined() && rebuilt != nullptr && rebuilt->tensor.defined()) {
      rebuilt->tensor.become(clone(slot.tensor));
      slot.tensor = rebuilt->tensor;
    } else {
      slot.tensor = clone(slot.tensor);
    }
    slots.set(std::move(slot));
  }
  copy->slots_ = std::move(slots);
}

}  // namespace torchlet::nn
