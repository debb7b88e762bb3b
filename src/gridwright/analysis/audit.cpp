#include <algorithm>
#include <cmath>
#include <tuple>

#include <fmt/core.h>

#include <gridwright/analysis/audit.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/model/dependencies.hpp>

namespace gridwright {
namespace {

bool is_near(Time a, Time b) { return std::abs(a - b) <= 1e-6 + 1e-14 * std::abs(a.seconds()); }

void check_run(const JobTable& runs, Row row, Faults& faults) {
  const JobState state = runs.state[row];
  const bool ran = is_known(runs.start[row]);
  const bool needs_a_run = state != JobState::cancelled && state != JobState::held && state != JobState::rejected;
  if (state < JobState::completed) faults.push_back(fault_of(runs, row, "never ends"));
  if (needs_a_run && !ran) faults.push_back(fault_of(runs, row, "ends without having started"));
  if (runs.start[row] < runs.ready(row)) faults.push_back(fault_of(runs, row, "starts before it is free to"));
  if (ran && !(runs.end[row] >= runs.start[row])) faults.push_back(fault_of(runs, row, "ends before it starts"));
}

}  // namespace

std::string fault_of(const JobTable& runs, Row row, std::string_view what) {
  return fmt::format("job {} {}", quote(runs.id[row]), what);
}

Faults audit_jobs(const JobTable& workload, const JobTable& runs) {
  Faults faults;
  Row job = 0;
  for (Row row = 0; row < runs.size(); ++row) {
    check_run(runs, row, faults);
    if (job < workload.size() && (runs.id[row] != workload.id[job] || runs.submit[row] != workload.submit[job])) {
      return {fault_of(workload, job, "is missing from the results, or another stands in its place")};
    }
    if (runs.state[row] == JobState::completed && runs.runtime[row] < workload.runtime[job] && runs.attempt[row] <= 1) {
      faults.push_back(fault_of(runs, row, "is completed with less than its run time"));
    }
    if (runs.state[row] != JobState::requeued) {
      ++job;
    } else if (runs.start[row + 1] < runs.end[row]) {
      faults.push_back(fault_of(runs, row, "runs twice at once"));
    }
  }
  if (job < workload.size()) faults.push_back(fault_of(workload, job, "is missing from the results"));
  return faults;
}

Faults audit_dependencies(const JobTable& runs) {
  Faults faults;
  std::vector<std::string> missing;
  const Dependencies dependencies(runs, missing);
  std::vector<std::pair<Time, Row>> last_ends(dependencies.target_count(), {Time::dawn(), 0});
  for (Row row = 0; row < runs.size() && !last_ends.empty(); ++row) {
    const Time end = known_or(runs.end[row], runs.state[row] == JobState::cancelled ? Time::dawn() : Time::never());
    for (const Dependencies::Target target : dependencies.targets_of(row)) {
      if (end > last_ends[target].first) last_ends[target] = {end, row};
    }
  }
  for (const Dependencies::Link& link : dependencies.links()) {
    const auto [end, before] = last_ends[link.before];
    if (runs.start[link.after] < end)
      faults.push_back(fault_of(runs, link.after, fmt::format("starts before {} has ended", quote(runs.id[before]))));
  }
  return faults;
}

Faults audit_pool(const JobTable& runs, const Pool& pool, Seconds overrun, bool speed_is_steady) {
  Faults faults;
  std::vector<std::tuple<double, std::int64_t, Row>> changes;
  for (Row row = 0; row < runs.size(); ++row) {
    const Time start = runs.start[row];
    const Time end = runs.end[row];
    if (!is_known(end - start)) continue;
    const Time due = start + known_or(runs.runtime[row], runs.work[row] / pool.speed);
    const Time cut = runs.limit[row] > 0 ? start + (runs.limit[row] + overrun) : Time::never();
    if (runs.state[row] == JobState::completed && runs.attempt[row] <= 1 && speed_is_steady && !is_near(end, due)) {
      faults.push_back(fault_of(runs, row, "does not run for its run time"));
    }
    if (!is_near(end, cut) && (end > cut || runs.state[row] == JobState::timeout)) {
      faults.push_back(fault_of(runs, row, "is not cut at its limit"));
    }
    if (runs.cores_held(row) > pool.cores) faults.push_back(fault_of(runs, row, "is wider than the machine"));
    changes.emplace_back(start.seconds(), runs.cores_held(row), row);
    changes.emplace_back(end.seconds(), -runs.cores_held(row), row);
  }
  std::ranges::sort(changes);
  std::int64_t in_use = 0;
  for (const auto& [time, change, row] : changes) {
    if ((in_use += change) <= pool.cores || change < 0) continue;
    faults.push_back(fault_of(runs, row, fmt::format("brings the cores in use to {} of {}", in_use, pool.cores)));
  }
  return faults;
}

}  // namespace gridwright
