#include "bindings/handles.h"

namespace torchlet::bindings {
namespace {

HandleTable<Tensor> tensors;
HandleTable<nn::ModulePtr> modules;

}  // namespace

int32_t export_tensor(Tensor tensor, Identity identity) {
  if (identity == Identity::kShared && tensor.host_handle() != 0) return tensor.host_handle();
  if (identity == Identity::kFresh && tensor.use_count() > 1) tensor = tensor.alias();
  int32_t& handle = tensor.host_handle();
  return handle = tensors.add(std::move(tensor));
}

const Tensor& tensor_at(int32_t handle) { return tensors.at(handle); }

void release_tensor(int32_t handle) { tensors.remove(handle).host_handle() = 0; }

int32_t export_module(const nn::ModulePtr& module) {
  if (module->host_handle == 0) module->host_handle = modules.add(module);
  return module->host_handle;
}

const nn::ModulePtr& module_at(int32_t handle) { return modules.at(handle); }

void release_module(int32_t handle) { modules.remove(handle)->host_handle = 0; }

}  // namespace torchlet::bindings
