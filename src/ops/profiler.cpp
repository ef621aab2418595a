#include "ops/profiler.h"

#include <emscripten/emscripten.h>

namespace torchlet {

double Profiler::unclaimed_time() const { return emscripten_get_now() - claimed_; }

void Profiler::Timer::start() {
  std::vector<Total>& totals = profiler_->totals_;
  while (position_ < totals.size() && totals[position_].name != name_) ++position_;
  if (position_ == totals.size()) totals.push_back({name_, 0, 0});
  start_ = profiler_->unclaimed_time();
}

void Profiler::Timer::stop() noexcept {
  const double elapsed = profiler_->unclaimed_time() - start_;
  profiler_->claimed_ += elapsed;
  profiler_->totals_[position_].milliseconds += elapsed;
  ++profiler_->totals_[position_].calls;
}

}  // namespace torchlet
