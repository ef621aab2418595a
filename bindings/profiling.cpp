// For `web/profile.ts`.
#include <optional>

#include "bindings/profiling.gen.h"
#include "ops/profiler.h"

namespace torchlet::bindings {
namespace {

std::optional<Profiler> profiler;

}  // namespace

TORCHLET_OP("_start_profile() -> ()")
void start_profile() {
  TORCHLET_CHECK(!profiler, "profile: one is running already");
  profiler.emplace();
}

TORCHLET_OP("_stop_profile() -> Any[]")
Value stop_profile() {
  Values totals;
  for (const auto& [name, calls, milliseconds] : profiler->totals()) {
    totals.emplace_back(Entries{{"name", name}, {"calls", calls}, {"milliseconds", milliseconds}});
  }
  profiler.reset();
  return Value(std::move(totals));
}

}  // namespace torchlet::bindings
