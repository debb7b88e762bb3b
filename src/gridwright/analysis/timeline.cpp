#include <algorithm>

#include <gridwright/analysis/timeline.hpp>

namespace gridwright {
namespace {

/// The mean of a sum of rectangles over each step.
class StepMeans {
 public:
  explicit StepMeans(const TimeSteps& steps) : steps_(steps), partial_(steps.count), changes_(steps.count) {}

  void add(Time from, Time to, double height) {
    if (!(from < to)) return;
    rise(from, height);
    rise(to, -height);
  }

  [[nodiscard]] std::vector<double> means() && {
    double level = 0;
    for (std::size_t step = 0; step < partial_.size(); ++step) {
      partial_[step] = std::max(partial_[step] + level, 0.0);
      level += changes_[step];
    }
    return std::move(partial_);
  }

 private:
  void rise(Time time, double height) {
    const std::size_t step = steps_.step_of(time);
    partial_[step] += height * (steps_.start(step + 1) - time) / steps_.length();
    changes_[step] += height;
  }

  const TimeSteps& steps_;
  std::vector<double> partial_;  ///< What the rises within a step add to its own mean.
  std::vector<double> changes_;  ///< What they add to every later one.
};

bool is_last_run(const JobTable& runs, Row row) { return has_run(runs, row) && runs.state[row] != JobState::requeued; }

}  // namespace

void TimeSteps::cover(const JobTable& runs) {
  for (Row row = 0; row < runs.size(); ++row) {
    if (!has_run(runs, row)) continue;
    from = std::min({from, runs.submit[row], runs.start[row]});
    to = std::max(to, runs.end[row]);
  }
}

std::size_t TimeSteps::step_of(Time time) const {
  return static_cast<std::size_t>(std::clamp((time - from) / length(), 0.0, static_cast<double>(count - 1)));
}

Occupancy occupancy_of(const JobTable& runs, const TimeSteps& steps) {
  StepMeans busy(steps);
  StepMeans waiting(steps);
  for (Row row = 0; row < runs.size(); ++row) {
    if (!has_run(runs, row)) continue;
    const double running_share = 1 - known_or(runs.suspended[row], 0) / (runs.end[row] - runs.start[row]);
    busy.add(runs.start[row], runs.end[row], runs.cores_held(row) * running_share);
    if (is_last_run(runs, row)) waiting.add(runs.ready(row), runs.start[row], 1);
  }
  return {std::move(busy).means(), std::move(waiting).means()};
}

std::vector<double> wait_shares(const JobTable& runs, std::span<const Seconds> bounds) {
  std::vector<double> shares(bounds.size() + 1);
  double jobs = 0;
  for (Row row = 0; row < runs.size(); ++row) {
    if (!is_last_run(runs, row)) continue;
    ++shares[std::ranges::lower_bound(bounds, runs.start[row] - runs.ready(row)) - bounds.begin()];
    ++jobs;
  }
  for (double& share : shares) share /= jobs;
  return shares;
}

JobTable logged_schedule(const JobTable& runs) {
  if (runs.logged_start.empty()) return {};
  JobTable logged = runs;
  logged.start = runs.logged_start;
  logged.end = runs.logged_end;
  logged.suspended = {};
  for (Row row = 0; row < runs.state.size(); ++row) {
    // The simulation's extra runs of a job repeat its logged times.
    if (runs.state[row] == JobState::requeued) logged.start.set(row, unknown<Time>);
  }
  return logged;
}

}  // namespace gridwright
