// Disposes modules, for `web/disposal.ts`. Nothing here allocates, so it works when memory is full.
#include <emscripten/bind.h>
#include <emscripten/em_js.h>

#include "bindings/handles.h"

// Makes JavaScript release the handle of a module, or the negated one of a tensor.
// clang-format off
EM_JS(void, on_disposed, (int32_t handle), { Module['on_disposed'](handle); });
// clang-format on

namespace torchlet::bindings {
namespace {

// Disposes a module and the descendants that no other module has. The last holder to let go finds each one unshared.
void dispose_tree(const nn::ModulePtr& module) {
  nn::Slots slots = module->dispose();
  if (module->host_handle != 0) on_disposed(module->host_handle);

  for (nn::Slot& slot : slots) {
    const Tensor tensor = std::move(slot.tensor);
    if (tensor.defined() && tensor.host_handle() != 0 && tensor.use_count() == 2) on_disposed(-tensor.host_handle());
    const nn::ModulePtr child = std::move(slot.module);
    if (child && child.use_count() == (child->host_handle != 0 ? 2 : 1)) dispose_tree(child);
  }
}

void dispose_module(int32_t handle) {
  const nn::ModulePtr module = module_at(handle);  // A copy, since the handle is released on the way.
  dispose_tree(module);
}

}  // namespace

EMSCRIPTEN_BINDINGS(disposal) { emscripten::function("dispose_module", dispose_module); }

}  // namespace torchlet::bindings
