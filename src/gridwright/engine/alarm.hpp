#pragma once

#include <gridwright/engine/engine.hpp>

namespace gridwright {

/// One event that is moved, rather than scheduled again and again. It must not move in memory while it is set.
class Alarm {
 public:
  Alarm(Engine& engine, Phase phase, Callback callback) : engine_(engine), phase_(phase), callback_(callback) {}
  Alarm(const Alarm&) = delete;
  Alarm& operator=(const Alarm&) = delete;
  ~Alarm() = default;

  /// `Time::never()` if it is off.
  [[nodiscard]] Time time() const { return time_; }

  /// `Time::never()` turns it off.
  void set(Time time) {
    if (time == time_) return;
    engine_.cancel(event_);
    time_ = time;
    if (time != Time::never()) event_ = engine_.schedule(time, phase_, Callback::to<&Alarm::ring>(this));
  }

 private:
  void ring(std::uint64_t argument) {
    time_ = Time::never();
    callback_(argument);
  }

  Engine& engine_;
  Phase phase_;
  Callback callback_;
  Time time_ = Time::never();
  EventId event_{};
};

}  // namespace gridwright
