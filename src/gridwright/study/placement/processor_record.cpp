#include <map>

#include <gridwright/core/datum_list.hpp>
#include <gridwright/study/placement/contest.hpp>
#include <gridwright/study/placement/processor_record.hpp>

namespace gridwright {
namespace {

/// What goes from one processor to another.
struct Exchange {
  double volume = 0;
  double cost = 0;
};

using Exchanges = std::map<std::pair<std::int32_t, std::int32_t>, Exchange>;

template <class Cost>
Exchanges exchanges_of(const std::vector<Traffic>& traffic, const Assignment& on, Cost cost_of) {
  Exchanges exchanges;
  for (const auto& [from, to, volume] : traffic) {
    const double cost = cost_of(volume, on[from], on[to]);
    if (volume == 0 && cost == 0) continue;
    Exchange& exchange = exchanges[{on[from], on[to]}];
    exchange.volume += volume;
    exchange.cost += cost;
  }
  return exchanges;
}

Datum traffic_rows(const Exchanges& exchanges) {
  Datum rows = Datum::list();
  for (const auto& [ends, exchange] : exchanges) {
    rows.push_back(Datum()
                       .set("from", ends.first)
                       .set("to", ends.second)
                       .set("volume", exchange.volume)
                       .set("cost", exchange.cost));
  }
  return rows;
}

template <class Amount>
std::vector<double> sums(const Roster& processors, const Assignment& on, Amount amount_of) {
  std::vector<double> totals(processors.count);
  for (std::size_t item = 0; item < on.size(); ++item) totals[on[item]] += amount_of(item);
  return totals;
}

/// `charged` is the traffic that keeps processors busy.
std::vector<Datum> processor_rows(const Roster& processors, const Matrix& execution, const Assignment& on,
                                  const Exchanges& charged) {
  const std::vector<double> counts = sums(processors, on, [](std::size_t /*item*/) { return 1; });
  const std::vector<double> running =
      sums(processors, on, [&](std::size_t item) { return execution.empty() ? 0 : execution[item][on[item]]; });
  std::vector<double> talking(processors.count);
  for (const auto& [ends, exchange] : charged) {
    talking[ends.first] += exchange.cost;
    if (ends.second != ends.first) talking[ends.second] += exchange.cost;
  }
  std::vector<Datum> rows(processors.count);
  for (std::size_t p = 0; p < rows.size(); ++p) {
    rows[p].set("name", processors.label(p)).set("count", counts[p]).set("execution", running[p]);
    rows[p].set("communication", talking[p]).set("load", running[p] + talking[p]);
  }
  return rows;
}

Datum heading(std::string_view problem, bool is_total, const Roster& items, const Assignment& on) {
  const bool has_modules = problem == "allocation";
  Datum record;
  record.set("problem", problem).set("minimized", !has_modules ? "makespan" : is_total ? "total" : "bottleneck");
  record.set("item", has_modules ? "module" : "task").set("target", "processor").set("assignment", list_of(on));
  if (!items.names.empty()) record.set("names", list_of(items.names));
  return record;
}

Datum record_of(const AllocationProblem& problem, const Placement& placement) {
  const Assignment& on = placement.assignment;
  const Exchanges exchanges = exchanges_of(problem.traffic, on, [&](double volume, std::size_t from, std::size_t to) {
    return volume == 0 ? 0 : problem.traffic_weight * volume * problem.distance[from][to];
  });
  std::vector<Datum> rows = processor_rows(problem.processors, problem.execution, on, exchanges);
  std::vector<Datum> limits(rows.size(), Datum::list());
  for (const ResourceLimit& limit : problem.limits) {
    const std::vector<double> used = sums(problem.processors, on, [&](std::size_t item) { return limit.need[item]; });
    for (std::size_t p = 0; p < rows.size(); ++p) {
      limits[p].push_back(Datum().set("name", limit.name).set("used", used[p]).set("capacity", limit.capacity[p]));
    }
  }
  for (std::size_t p = 0; p < rows.size(); ++p) rows[p].set("limits", std::move(limits[p]));
  const bool is_total = problem.objective == Objective::total;
  Datum record = heading(problem.traffic.empty() && !is_total ? "tasks" : "allocation", is_total, problem.modules, on);
  record.set("processors", list_of(rows)).set("traffic", traffic_rows(exchanges));
  return record;
}

Datum record_of(const Workflow& problem, const Placement& placement) {
  const Assignment& on = placement.assignment;
  const Exchanges exchanges = exchanges_of(problem.edges, on, [&](double volume, std::size_t from, std::size_t to) {
    return problem.transfer_time(volume, from, to);
  });
  std::vector<double> ends = placement.start;
  for (std::size_t task = 0; task < on.size(); ++task) ends[task] += problem.execution[task][on[task]];
  Datum record = heading("workflow", false, problem.tasks, on);
  record.set("start", list_of(placement.start)).set("end", list_of(ends));
  record.set("processors", list_of(processor_rows(problem.processors.roster, problem.execution, on, {})));
  record.set("traffic", traffic_rows(exchanges));
  return record;
}

}  // namespace

Datum placement_record(const PlacementProblem& problem, const Placement& placement) {
  return std::visit([&](const auto& one) { return record_of(one, placement); }, problem);
}

}  // namespace gridwright
