#include <algorithm>

#include <gridwright/grid/experiment.hpp>
#include <gridwright/grid/placing.hpp>

namespace gridwright {
namespace {

/// So that a factor of 0 is not missed by a rounding error.
constexpr double margin = 1 + 1e-9;

double between(double least, double most, double factor) {
  return std::max((least + factor * (std::max(most, least) - least)) * margin, 0.0);
}

void begin(Plan& plan, const std::vector<JobNeed>& needs, Seconds deadline) {
  plan.restart(Time(0), Time(deadline));
  plan.open(Time(0), needs, forever);
}

/// All the jobs in parallel, each where it is back first.
Seconds least_time(Plan& plan, const std::vector<JobNeed>& needs) {
  begin(plan, needs, forever);
  Race race(plan);
  race.extend(plan.site_count());
  for (const JobNeed& need : plan.jobs()) race.assign(need);
  const std::vector<Plan::Assignment> assignments(plan.assignments().begin(), plan.assignments().end());
  begin(plan, {}, forever);
  Time last(0);
  for (const auto& [need, site] : assignments) {
    last = std::max(last, plan.finish(need, site));
    plan.occupy(site, need.cores, plan.offer(site).duration(need));
  }
  return last.seconds();
}

/// The jobs one after another, on the slowest site.
Seconds most_time(Plan& plan, const std::vector<JobNeed>& needs) {
  JobNeed all{};
  for (const JobNeed& need : needs) {
    all.work += need.work;
    all.runtime += need.runtime;
    all.bytes += need.bytes;
  }
  Seconds most = 0;
  for (std::uint32_t site = 0; site < plan.site_count(); ++site) {
    const Offer& offer = plan.offer(site);
    const Seconds time = all.length(offer.site->slowest) + offer.transfer_time(all);
    if (time < forever) most = std::max(most, time);
  }
  return most;
}

/// All the jobs within the deadline, the cheapest sites first or the dearest. Any that do not fit count at the first.
double cost_within(Plan& plan, const std::vector<JobNeed>& needs, Seconds deadline, bool is_dearest_first) {
  begin(plan, needs, deadline);
  std::vector<std::uint32_t> sites(plan.cheapest_first().begin(), plan.cheapest_first().end());
  if (is_dearest_first) std::ranges::reverse(sites);
  fill_in_order(plan, sites);
  double cost = 0;
  for (const auto& [need, site] : plan.assignments()) cost += plan.offer(site).cost(need);
  for (const JobNeed& need : plan.jobs()) cost += plan.is_assigned(need) ? 0 : plan.offer(sites.front()).cost(need);
  return cost;
}

}  // namespace

void sort_shortest_first(std::vector<JobNeed>& needs, double speed) {
  std::ranges::sort(needs, {},
                    [speed](const JobNeed& need) { return std::pair(need.runtime * speed + need.work, need.job); });
}

ExperimentLimits resolve_limits(const Experiment& experiment, std::vector<JobNeed> needs, Seconds arrivals_last,
                                Plan& rated) {
  ExperimentLimits limits{experiment.deadline.value, experiment.budget.value};
  sort_shortest_first(needs, rated.offer(0).site->speed);
  if (experiment.deadline.is_factor) {
    const Seconds least = least_time(rated, needs);
    limits.deadline = arrivals_last + between(least, most_time(rated, needs), limits.deadline);
  }
  if (experiment.budget.is_factor) {
    const double least = cost_within(rated, needs, limits.deadline, false);
    limits.budget = between(least, cost_within(rated, needs, limits.deadline, true), limits.budget);
  }
  return limits;
}

}  // namespace gridwright
