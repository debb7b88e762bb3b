#pragma once

#include <memory>
#include <vector>

#include <gridwright/core/time.hpp>

namespace gridwright {

/// A value, and the time at which it next may change.
struct TraceStep {
  double value;
  Time until;
};

/// A quantity that changes in steps, such as a speed or a bandwidth. Each value holds until the next.
struct StepTrace {
  struct Point {
    Seconds time;
    double value;
  };

  std::vector<Point> points;  ///< At least one, in order of time.
  Seconds period = 0;         ///< If above 0, the points repeat this often.

  /// `before` holds until the first point. O(log n).
  [[nodiscard]] TraceStep at(Time time, double before) const;

  [[nodiscard]] double highest() const;
};

/// A quantity without a trace keeps its `usual` value for ever.
inline TraceStep step_of(const std::shared_ptr<const StepTrace>& trace, Time time, double usual) {
  return trace ? trace->at(time, usual) : TraceStep{usual, Time::never()};
}

}  // namespace gridwright
