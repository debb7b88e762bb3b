#include <algorithm>
#include <cmath>
#include <set>
#include <tuple>
#include <utility>

#include <gridwright/analysis/placement_audit.hpp>

namespace gridwright {
namespace {

/// Sums in another order may differ by this share.
constexpr double tolerance = 1e-9;

bool exceeds(double value, double limit) { return !(value <= limit * (1 + tolerance)); }

bool is_complete(const Assignment& assignment, const Roster& items, const Roster& processors) {
  return assignment.size() == items.count && std::ranges::all_of(assignment, [&](std::int32_t processor) {
           return processor >= 0 && std::cmp_less(processor, processors.count);
         });
}

void check_objective(double found, double claimed, Faults& faults) {
  if (found == impossible) {
    faults.emplace_back("it uses a forbidden processor, or sends traffic between processors that are not connected");
  } else if (exceeds(found, claimed) || exceeds(claimed, found)) {
    faults.push_back(fmt::format("the objective is {}, not {}", found, claimed));
  }
}

double objective_of(const AllocationProblem& problem, const Assignment& on) {
  std::vector<double> busy(problem.processors.count);
  double total = 0;
  for (std::size_t module = 0; module < on.size(); ++module) {
    total += problem.execution_cost(module, on[module]);
    busy[on[module]] += problem.execution_cost(module, on[module]);
  }
  for (const auto& [from, to, volume] : problem.traffic) {
    if (volume == 0) continue;
    const double distance = problem.distance[on[from]][on[to]];
    const double cost = distance == impossible ? impossible : problem.traffic_weight * volume * distance;
    total += cost;
    busy[on[from]] += cost;
    if (on[to] != on[from]) busy[on[to]] += cost;
  }
  return problem.objective == Objective::total ? total : std::ranges::max(busy);
}

}  // namespace

Faults audit_placement(const AllocationProblem& problem, const Placement& placement) {
  const Assignment& on = placement.assignment;
  if (!is_complete(on, problem.modules, problem.processors)) return {"not every module has a processor"};
  Faults faults;
  for (const ResourceLimit& limit : problem.limits) {
    std::vector<double> used(problem.processors.count);
    for (std::size_t module = 0; module < on.size(); ++module) used[on[module]] += limit.need[module];
    for (std::size_t processor = 0; processor < used.size(); ++processor) {
      if (!exceeds(used[processor], limit.capacity[processor])) continue;
      faults.push_back(fmt::format("processor {} holds {} of {}, over its limit of {}",
                                   problem.processors.mention(processor), used[processor], limit.name,
                                   limit.capacity[processor]));
    }
  }
  const auto check_groups = [&](const std::vector<std::vector<std::int32_t>>& groups, bool must_share) {
    for (const std::vector<std::int32_t>& group : groups) {
      std::set<std::int32_t> used;
      for (const std::int32_t module : group) used.insert(on[module]);
      if (must_share ? used.size() <= 1 : used.size() == group.size()) continue;
      faults.push_back(fmt::format("the group of module {} is not {}", problem.modules.mention(group.front()),
                                   must_share ? "together" : "apart"));
    }
  };
  check_groups(problem.together, true);
  check_groups(problem.apart, false);
  check_objective(objective_of(problem, on), placement.objective, faults);
  return faults;
}

Faults audit_placement(const Workflow& problem, const Placement& placement) {
  const Assignment& on = placement.assignment;
  const std::vector<double>& start = placement.start;
  if (!is_complete(on, problem.tasks, problem.processors.roster) || start.size() != on.size()) {
    return {"not every task has a processor and a start"};
  }
  const auto end = [&](std::size_t task) { return start[task] + problem.execution[task][on[task]]; };
  Faults faults;
  const auto too_early = [&](std::size_t task, std::string_view why) {
    faults.push_back(fmt::format("task {} starts before {}", problem.tasks.mention(task), why));
  };
  for (const auto& [from, to, volume] : problem.edges) {
    if (exceeds(end(from) + problem.transfer_time(volume, on[from], on[to]), start[to])) {
      too_early(to, "it has its input from " + problem.tasks.mention(from));
    }
  }
  std::vector<std::tuple<double, double, std::size_t>> runs;
  runs.reserve(on.size());
  for (std::size_t task = 0; task < on.size(); ++task) runs.emplace_back(start[task], end(task), task);
  std::ranges::sort(runs);
  std::vector<double> free_at(problem.processors.roster.count);
  for (const auto& [begins, ends, task] : runs) {
    if (exceeds(free_at[on[task]], begins)) too_early(task, "its processor is free");
    free_at[on[task]] = std::max(free_at[on[task]], ends);
  }
  check_objective(std::ranges::max(free_at), placement.objective, faults);
  return faults;
}

}  // namespace gridwright
