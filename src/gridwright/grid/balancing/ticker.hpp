#pragma once

#include <algorithm>
#include <cmath>

#include <gridwright/engine/alarm.hpp>

namespace gridwright::balancing {

/// Ticks at whole periods after `begin`, but only when wound, so that an empty cluster costs no events.
class Ticker {
 public:
  Ticker(Engine& engine, Time begin, Seconds period, Phase phase, Callback tick)
      : engine_(engine), begin_(begin), period_(period), alarm_(engine, phase, tick) {}

  /// Sees to it that the next tick comes, and returns whether any were left out since the last.
  bool wind() {
    if (period_ == forever || alarm_.time() != Time::never()) return false;
    const double due = std::ceil((engine_.now() - begin_) / period_);
    const bool has_slept = due > ++ticks_;
    ticks_ = std::max(ticks_, due);
    alarm_.set(std::max(begin_ + ticks_ * period_, engine_.now()));
    return has_slept;
  }

 private:
  Engine& engine_;
  Time begin_;
  Seconds period_;
  double ticks_ = 0;
  Alarm alarm_;
};

}  // namespace gridwright::balancing
