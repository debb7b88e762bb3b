#pragma once

#include <gridwright/core/time.hpp>

namespace gridwright {

/// How a site's speed varies over time, as under a local load, relative to its rated speed.
class Pace {
 public:
  Pace() = default;
  Pace(const Pace&) = delete;
  Pace& operator=(const Pace&) = delete;
  virtual ~Pace() = default;

  /// When a run that starts at `start`, and would take `length` at the rated speed, is done.
  [[nodiscard]] virtual Time finish(Time start, Seconds length) const = 0;

  /// How long the work done between two times would take at the rated speed.
  [[nodiscard]] virtual Seconds progress(Time from, Time until) const = 0;
};

}  // namespace gridwright
