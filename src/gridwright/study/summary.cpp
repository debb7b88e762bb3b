#include <algorithm>

#include <gridwright/analysis/metrics.hpp>
#include <gridwright/core/lists.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/study/summary.hpp>

namespace gridwright {
namespace {

Datum count_outcomes(const Workload& workload, const MachineFacts& machine, const JobTable& runs) {
  Tally skipped = workload.skipped;
  std::size_t jobs = 0;
  std::size_t completed = 0;
  std::size_t cut = 0;
  std::size_t without_estimate = 0;
  std::size_t lost = 0;
  double lost_core_seconds = 0;
  for (Row row = 0; row < runs.size(); ++row) {
    const JobState state = runs.state[row];
    if (state == JobState::rejected || state == JobState::held) {
      skipped.add(runs.reason[row]);
      ++lost;
      lost_core_seconds += runs.cores_asked(row) * known_or(runs.runtime[row], runs.work[row] / machine.speed);
    } else if (state != JobState::requeued) {
      ++jobs;
      completed += state == JobState::completed || state == JobState::timeout ? 1 : 0;
      cut += state == JobState::timeout ? 1 : 0;
      without_estimate += runs.limit[row] > 0 ? 0 : 1;
    }
  }
  Tally adjusted;
  adjusted.add("cut_at_limit", cut);
  if (machine.needs_estimates) adjusted.add("no_estimate", without_estimate);
  Datum counts;
  counts.set("jobs", jobs).set("completed", completed).set("skipped", skipped.to_datum());
  counts.set("lost_jobs", lost).set("lost_core_seconds", lost_core_seconds).set("adjusted", adjusted.to_datum());
  return counts;
}

}  // namespace

bool drop_warm_up(const Workload& workload, JobTable& runs) {
  if (workload.measured_from == Time::dawn()) return false;
  std::vector<Row> rows;
  for (Row row = 0; row < runs.size(); ++row) {
    if (runs.submit[row] >= workload.measured_from) rows.push_back(row);
  }
  runs.keep(rows);
  return true;
}

Datum summarise(const Simulation& simulation, const JobTable& runs) {
  double cores = 0;
  std::vector<std::string_view> policies;
  for (const SitePlan& site : simulation.sites()) {
    cores += site.cores;
    if (!contains(policies, site.policy)) policies.emplace_back(site.policy);
  }
  // Brokers and shared cores have no use for estimates.
  const bool needs_estimates = simulation.grid() == nullptr || (simulation.has_queue() && runs.work.empty());
  return summarise(simulation.workload(), {join(policies, ", "), cores, simulation.speed(), needs_estimates}, runs);
}

Datum summarise(const Workload& workload, const MachineFacts& machine, const JobTable& runs) {
  const double cores = machine.cores;
  const Datum counts = count_outcomes(workload, machine, runs);
  Datum summary = counts;
  summary.merge(schedule_metrics(runs, cores)).merge(counts);
  summary.set("policy", machine.policy).set("cores", cores);
  summary.set("origin", runs.origin.value_or(unknown<double>)).set("zone", workload.zone.name());
  if (!workload.logged.start.empty()) {
    // The log's own machine, which --cores does not change.
    const double real_cores = workload.cores ? *workload.cores : std::max(cores, peak_cores(workload.logged));
    summary.set("logged", schedule_metrics(workload.logged, real_cores));
  }
  return summary;
}

}  // namespace gridwright
