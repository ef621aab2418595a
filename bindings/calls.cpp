// The ways into C++. Each takes and returns only integers.
#include <emscripten/bind.h>

#include "bindings/host.h"
#include "bindings/wire.h"
#include "ops/profiler.h"

namespace torchlet::bindings {
namespace {

TORCHLET_DIRECT_EXPORT int32_t call_op(uint32_t index, uint32_t start, uint32_t count) {
  return guarded([=] {
    const Function& function = ops::function_table()[index];
    const ErrorSubject subject(function.name);
    const Profiler::Timer timer(function.name);
    const Values arguments = read_request(start, count);
    Value result = call(function, arguments);
    const bool returns_first = function.overloads->effect != Overload::Effect::kNone && result == arguments[0];
    return returns_first ? kFirstArgument : send(std::move(result), Identity::kFresh);
  });
}

TORCHLET_DIRECT_EXPORT int32_t call_host(uint32_t index, uint32_t start, uint32_t count) {
  return guarded([=] {
    const Function& function = function_table()[index];
    // Users never see the functions whose names start with an underscore.
    const ErrorSubject subject(function.name[0] == '_' ? nullptr : function.name);
    return send(call(function, read_request(start, count)), Identity::kShared);
  });
}

// The first argument is the module.
TORCHLET_DIRECT_EXPORT int32_t call_method(uint32_t method, uint32_t start, uint32_t count) {
  return guarded([=] {
    const ErrorSubject subject(nullptr);
    const nn::ModulePtr module = module_at(exchange.request[start + 1]);
    const Values arguments = read_request(start + 2, count - 1);
    return send(module->invoke(method, arguments), method == 0 ? Identity::kFresh : Identity::kShared);
  });
}

TORCHLET_DIRECT_EXPORT void free_tensor(int32_t handle) { release_tensor(handle); }

int32_t grow_request(uint32_t words) {
  return guarded([=] {
    reserve_request(words);
    return kNothing;
  });
}

uintptr_t exchange_address() { return reinterpret_cast<uintptr_t>(&exchange); }

}  // namespace

EMSCRIPTEN_BINDINGS(calls) {
  emscripten::function("exchange_address", exchange_address);
  emscripten::function("grow_request", grow_request);
  emscripten::function("release_module", release_module);
}

}  // namespace torchlet::bindings
