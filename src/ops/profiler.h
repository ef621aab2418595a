// Time by op, for `torch.profile`.
#pragma once

#include <string>
#include <utility>
#include <vector>

namespace torchlet {

/// Collects the time of every op and layer that runs while it lives. Only the innermost of several does.
class Profiler {
 public:
  struct Total {
    std::string name;
    int calls;
    /// Less that of any ops that it ran in turn.
    double milliseconds;
  };

  /// Times one op for as long as it lives. With no profiler, it costs one test.
  class Timer {
   public:
    explicit Timer(const char* name) : name_(name), profiler_(current_) {
      if (profiler_ != nullptr) [[unlikely]]
        start();
    }
    ~Timer() {
      if (profiler_ != nullptr) [[unlikely]]
        stop();
    }
    Timer(const Timer&) = delete;
    Timer& operator=(const Timer&) = delete;

   private:
    void start();
    void stop() noexcept;

    const char* name_;
    Profiler* profiler_;
    size_t position_ = 0;
    double start_ = 0;
  };

  Profiler() : outer_(std::exchange(current_, this)) {}
  ~Profiler() { current_ = outer_; }
  Profiler(const Profiler&) = delete;
  Profiler& operator=(const Profiler&) = delete;

  const std::vector<Total>& totals() const { return totals_; }

 private:
  /// A clock that stands still during the time that has been given to some op.
  double unclaimed_time() const;

  static inline Profiler* current_ = nullptr;
  Profiler* outer_;
  std::vector<Total> totals_;
  double claimed_ = 0;
};

}  // namespace torchlet
