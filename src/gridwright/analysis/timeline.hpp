#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include <gridwright/model/job_table.hpp>

// A schedule over time, and the spread of its waits. Jobs that never ran are left out, as in the metrics.
namespace gridwright {

inline bool has_run(const JobTable& runs, Row row) { return is_known(runs.end[row] - runs.start[row]); }

/// Equal steps from one time to another.
struct TimeSteps {
  Time from = Time::never();
  Time to = Time::dawn();
  std::size_t count = 1;

  /// Widens this to hold a schedule from its first submission to its last end.
  void cover(const JobTable& runs);

  [[nodiscard]] bool is_empty() const { return !(from < to); }
  [[nodiscard]] Seconds length() const { return (to - from) / static_cast<double>(count); }
  [[nodiscard]] Time start(std::size_t step) const { return from + static_cast<double>(step) * length(); }

  /// The first or last step for a time outside them.
  [[nodiscard]] std::size_t step_of(Time time) const;
};

/// Means over each step.
struct Occupancy {
  std::vector<double> busy_cores;
  std::vector<double> waiting_jobs;
};

/// Linear in the runs and the steps, which must cover them.
Occupancy occupancy_of(const JobTable& runs, const TimeSteps& steps);

/// The share of jobs whose wait is at most each of the rising `bounds` and above the one before, and then of the rest.
std::vector<double> wait_shares(const JobTable& runs, std::span<const Seconds> bounds);

/// The schedule that the log had, from a simulation's results; empty if they have none.
JobTable logged_schedule(const JobTable& runs);

}  // namespace gridwright
