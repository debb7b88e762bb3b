#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <gridwright/core/datum.hpp>
#include <gridwright/model/job_table.hpp>

// Figures of a schedule, whether logged or simulated. Jobs that never ran are in none of them.
namespace gridwright {

/// Shorter runs count as this long in a slowdown, so that they do not dominate its mean.
inline constexpr Seconds slowdown_bound = 10;

/// Waits, responses and slowdowns with their percentiles, and the use of a machine of `cores`.
/// A requeued run counts towards the use, and its job once, by its last run.
Datum schedule_metrics(const JobTable& runs, double cores);

/// A record of those figures for each group that has jobs, with the group's name under `key`. See `grouping_keys`.
/// If `logged` has start times, each record has its figures too.
Datum metrics_by(std::string_view key, const JobTable& runs, const JobTable& logged);

/// The few of those figures by which groups are compared.
struct GroupWaits {
  std::string name;
  double jobs;
  Seconds mean_wait;
  Seconds p95_wait;
  double core_seconds;
};

std::vector<GroupWaits> waits_by(std::string_view key, const JobTable& runs);

/// The most cores in use at once, and at least those of the widest job.
double peak_cores(const JobTable& runs);

}  // namespace gridwright
