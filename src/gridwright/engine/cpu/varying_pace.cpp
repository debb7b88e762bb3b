#include <algorithm>
#include <cmath>

#include <gridwright/engine/cpu/varying_pace.hpp>

namespace gridwright {
namespace {

constexpr Seconds longest_run = 1000 * 365 * day;

}  // namespace

VaryingPace::VaryingPace(std::shared_ptr<const StepTrace> trace, std::optional<LocalLoad> load, double factor)
    : trace_(std::move(trace)), load_(std::move(load)), factor_(factor) {
  if (trace_ && trace_->period > 0 && !load_) {
    progress_per_period_ = walk(Time(trace_->period), Time(2 * trace_->period), forever).progress;
  }
}

TraceStep VaryingPace::at(Time time) const {
  const TraceStep speed = trace_ ? trace_->at(time, 1) : TraceStep{1, Time::never()};
  const TraceStep load = load_ && speed.value > 0 ? load_->at(time) : TraceStep{0, Time::never()};
  return {factor_ * speed.value * (1 - load.value), std::min(speed.until, load.until)};
}

Time VaryingPace::finish(Time start, Seconds length) const {
  const Reach reach = walk(start, start + longest_run, length);
  return reach.progress < length ? Time::never() : reach.time;
}

Seconds VaryingPace::progress(Time from, Time until) const { return walk(from, until, forever).progress; }

VaryingPace::Reach VaryingPace::walk(Time from, Time until, Seconds length) const {
  Reach reach{from, 0};
  while (reach.time < until && reach.progress < length) {
    if (progress_per_period_ > 0 && reach.time.seconds() >= trace_->period) {
      const double fitting =
          std::min((until - reach.time) / trace_->period, (length - reach.progress) / progress_per_period_);
      const double skipped = std::max(std::floor(fitting) - 1, 0.0);
      reach = {reach.time + skipped * trace_->period, reach.progress + skipped * progress_per_period_};
    }
    const TraceStep step = at(reach.time);
    const Time end = std::min(step.until, until);
    // So far out that the clock no longer tells one step from the next.
    if (end <= reach.time) break;
    const Seconds gain = step.value * (end - reach.time);
    if (reach.progress + gain >= length) return {reach.time + (length - reach.progress) / step.value, length};
    reach = {end, reach.progress + gain};
  }
  return reach;
}

}  // namespace gridwright
