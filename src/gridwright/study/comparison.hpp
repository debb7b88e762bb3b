#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include <gridwright/core/settings.hpp>
#include <gridwright/model/log.hpp>
#include <gridwright/study/result.hpp>
#include <gridwright/study/simulation.hpp>

namespace gridwright {

/// Whether a key changes the site or its jobs, rather than how its files are read or which part of them is replayed.
bool is_a_change(std::string_view key);

/// A delay of submissions that shakes a schedule without changing its load; 0 if the summary has no jobs.
Seconds slight_jitter(const Datum& summary);

/// How well simulated waits match the logged ones: `mean_wait_error` as a share of the logged mean, their
/// `correlation`, the `lost_share` of logged runs that were not replayed, and a `verdict` of `good`, `rough` or `poor`.
/// Null if the log has no start times.
Datum match_with_log(const Workload& workload, const JobTable& runs);

/// Runs two scenarios on the same files with each of some seeds. Gives the mean figures as `baseline` and `changed`,
/// each figure's `difference` with its 95% `noise`, the same for mean waits `by_user`, `by_account`, `by_queue`,
/// `by_qos`, `by_size` and by any further keys, and the baseline's `match` with the log. That is the summary; the jobs
/// are the baseline's under the first seed.
Result compare(const Settings& baseline, const Settings& changed, const Log& files, std::size_t seeds,
               std::span<const std::string> by = {});

}  // namespace gridwright
