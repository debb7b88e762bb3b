#include <algorithm>
#include <cmath>

#include <gridwright/model/step_trace.hpp>

namespace gridwright {

TraceStep StepTrace::at(Time time, double before) const {
  // One cycle early, since the division may round up.
  const double first_cycle = period > 0 ? std::max(std::floor(time.seconds() / period) - 1, 0.0) : 0;
  for (int tries = 0; tries < 4; ++tries) {
    const double cycle = first_cycle + tries;
    const Time base(cycle * period);
    const auto next = std::ranges::partition_point(points, [&](const Point& at) { return base + at.time <= time; });
    if (next == points.begin()) return {cycle == 0 ? before : points.back().value, base + next->time};
    if (next != points.end()) return {std::prev(next)->value, base + next->time};
    if (period == 0) break;
  }
  return {points.back().value, Time::never()};
}

double StepTrace::highest() const { return std::ranges::max(points, {}, &Point::value).value; }

}  // namespace gridwright
