#include <algorithm>
#include <cmath>

#include <gridwright/analysis/grid_audit.hpp>
#include <gridwright/core/lists.hpp>
#include <gridwright/study/grid/grid_results.hpp>

namespace gridwright {
namespace {

/// A longer list leaves out the sites that ran nothing.
constexpr std::size_t most_idle_sites = 100;

Datum broker_figures(const GridSetup& setup, const GridRecord& record) {
  Datum users = Datum::list();
  std::size_t on_time = 0;
  double spent = 0;
  for (std::size_t i = 0; i < setup.experiments.size(); ++i) {
    const Experiment& experiment = setup.experiments[i];
    const ExperimentOutcome& outcome = record.outcomes[i];
    const auto [deadline, budget] = outcome.limits;
    const auto share = [](double part, double whole) { return whole < forever ? part / whole : unknown<double>; };
    Datum user;
    user.set("user", experiment.user.empty() ? Datum() : experiment.user).set("strategy", experiment.strategy.name);
    user.set("jobs", experiment.jobs.size()).set("completed", outcome.completed).set("on_time", outcome.on_time);
    user.set("start", experiment.start.seconds()).set("end", outcome.end.seconds()).set("deadline", deadline);
    user.set("budget", budget).set("spent", outcome.spent);
    user.set("time_utilization", share(outcome.end - experiment.start, deadline));
    user.set("completion_factor", static_cast<double>(outcome.completed) / static_cast<double>(experiment.jobs.size()));
    users.push_back(std::move(user.set("budget_utilization", share(outcome.spent, budget))));
    on_time += outcome.on_time;
    spent += outcome.spent;
  }
  Datum figures;
  figures.set("spent", spent).set("on_time", on_time);
  for (const std::string_view key : {"time_utilization", "completion_factor", "budget_utilization"}) {
    double sum = 0;
    double count = 0;
    for (const Datum& user : users.items()) {
      sum += known_or(user[key].number(), 0);
      count += user[key].is_null() ? 0 : 1;
    }
    figures.set(key, sum / count);
  }
  return figures.set("users", std::move(users));
}

struct TransferTotals {
  std::size_t delivered = 0;
  std::size_t failed = 0;
  double bytes = 0;
  Seconds time = 0;
  Time first_start = Time::never();
  Time last_end = Time::dawn();

  void add(const Transfer& transfer) {
    first_start = std::min(first_start, transfer.start);
    if (!is_known(transfer.end)) {
      ++failed;
      return;
    }
    ++delivered;
    bytes += transfer.bytes;
    time += transfer.end - transfer.start;
    last_end = std::max(last_end, transfer.end);
  }
};

Datum transfer_figures(const GridRecord& record, bool has_jobs) {
  TransferTotals totals;
  for (const Transfer& transfer : record.transfers) totals.add(transfer);
  for (const Transfer& transfer : record.staging) totals.add(transfer);
  for (const Transfer& transfer : *record.extension.transfers) totals.add(transfer);
  Datum figures;
  if (totals.delivered + totals.failed == 0) return figures;
  figures.set("transfers", totals.delivered)
      .set("failed_transfers", totals.failed)
      .set("transferred_bytes", totals.bytes);
  figures.set("mean_transfer_time", totals.time / static_cast<double>(totals.delivered));
  figures.set("last_transfer_end", totals.last_end.seconds());
  if (!has_jobs) figures.set("makespan", totals.last_end - totals.first_start);
  if (record.background_sent == 0) return figures;
  return figures.set("background_transfers", record.background_sent)
      .set("background_dropped", record.background_dropped);
}

}  // namespace

std::vector<std::vector<Row>> GridResult::rows_by_site(const JobTable& runs) const {
  std::vector<std::vector<Row>> rows(setup->sites.size());
  const bool is_only_site = rows.size() == 1;
  const std::vector<SiteId> sites = is_only_site ? std::vector<SiteId>() : sites_by_name(runs, runs.site, setup->sites);
  for (Row row = 0; row < runs.size(); ++row) {
    if (is_known(runs.start[row])) rows[is_only_site ? 0 : sites[runs.site.id(row)]].push_back(row);
  }
  return rows;
}

Datum GridResult::figures(const JobTable& runs) const {
  Datum figures = transfer_figures(record, runs.size() > 0);
  if (setup->platform) figures.set("network", setup->flow_rules.model.name);
  if (runs.size() == 0) return figures;

  const std::vector<std::vector<Row>> rows = rows_by_site(runs);
  Datum sites = Datum::list();
  double all_spent = 0;
  std::size_t lost_runs = 0;
  double wasted = 0;
  for (SiteId id = 0; id < rows.size(); ++id) {
    if (rows[id].empty() && rows.size() > most_idle_sites) continue;
    std::size_t completed = 0;
    double core_seconds = 0;
    double spent = 0;
    for (const Row row : rows[id]) {
      const double held = (runs.end[row] - runs.start[row] - known_or(runs.suspended[row], 0)) * runs.cores_held(row);
      const bool was_lost = runs.state[row] == JobState::node_failure || runs.reason[row] == "site_failed";
      completed += runs.state[row] == JobState::completed ? 1 : 0;
      core_seconds += held;
      spent += known_or(runs.cost[row], 0);
      lost_runs += was_lost ? 1 : 0;
      wasted += was_lost ? held : 0;
    }
    all_spent += spent;
    Datum site;
    site.set("site", setup->sites[id].name).set("cores", setup->sites[id].cores).set("completed", completed);
    sites.push_back(std::move(site.set("core_seconds", core_seconds).set("spent", spent)));
  }
  figures.set("spent", all_spent);
  if (std::ranges::any_of(setup->sites, [](const GridSite& site) { return site.failure.can_fail(); })) {
    figures.set("failures", record.failures).set("failed_runs", lost_runs).set("failed_core_seconds", wasted);
  }
  if (!setup->experiments.empty()) figures.merge(broker_figures(*setup, record));
  return figures.merge(record.extension.figures).set("sites", std::move(sites));
}

Faults GridResult::audit(const JobTable& runs) const {
  std::vector<double> budgets(setup->users.size(), forever);
  for (NameId user = 0; user < setup->experiment_of.size(); ++user) {
    const std::uint32_t experiment = setup->experiment_of[user];
    if (experiment < record.outcomes.size()) budgets[user] = record.outcomes[experiment].limits.budget;
  }
  Faults faults = audit_budgets(runs, budgets);
  std::vector<Transfer> transfers = record.transfers;
  std::vector<Time> input_arrivals(ids.size(), Time::never());
  for (const Staging& staging : record.staging) {
    transfers.push_back(staging);
    if (!staging.is_output && staging.end < input_arrivals[staging.job]) input_arrivals[staging.job] = staging.end;
  }
  if (!setup->port_rates.empty()) append_all(faults, audit_inputs(runs, input_arrivals));
  if (record.extension.audit) append_all(faults, record.extension.audit(runs));
  append_all(transfers, *record.extension.transfers);
  // Widest routes may be faster than the shortest, against which transfers are checked.
  if (setup->flow_rules.model.has_equal_shares) transfers.clear();
  if (setup->platform) append_all(faults, audit_links(*setup->platform, transfers, record.loads));
  return faults;
}

}  // namespace gridwright
