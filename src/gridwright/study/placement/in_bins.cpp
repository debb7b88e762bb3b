#include <algorithm>

#include <gridwright/analysis/volume_audit.hpp>
#include <gridwright/place/pack.hpp>
#include <gridwright/place/packing/packing_bound.hpp>
#include <gridwright/study/placement/contest.hpp>
#include <gridwright/study/placement/deliveries.hpp>

namespace gridwright {
namespace {

/// Numbers the bins that are used from 0, which changes nothing since they are all alike.
void close_gaps(Assignment& on, std::size_t bins) {
  std::vector<std::int32_t> numbers(bins, unplaced);
  for (const std::int32_t bin : on) {
    if (bin != unplaced) numbers[bin] = 0;
  }
  std::int32_t next = 0;
  for (std::int32_t& number : numbers) number = number == unplaced ? unplaced : next++;
  for (std::int32_t& bin : on) bin = bin == unplaced ? unplaced : numbers[bin];
}

Datum bin_rows(const Packing& problem, const Placement& placement) {
  Matrix loads(static_cast<std::size_t>(placement.objective), problem.dimensions());
  std::vector<std::size_t> counts(loads.rows());
  for (std::size_t item = 0; item < problem.items(); ++item) {
    const std::int32_t bin = placement.assignment[item];
    if (bin == unplaced) continue;
    ++counts[bin];
    std::ranges::transform(loads[bin], problem.sizes[item], loads[bin].begin(), std::plus());
  }
  Datum rows = Datum::list();
  for (std::size_t bin = 0; bin < loads.rows(); ++bin) {
    Datum limits = Datum::list();
    for (std::size_t d = 0; d < loads.columns(); ++d) {
      const std::string name = loads.columns() == 1 ? "size" : fmt::format("size {}", d + 1);
      limits.push_back(Datum().set("name", name).set("used", loads[bin][d]).set("capacity", problem.room[bin][d]));
    }
    rows.push_back(Datum().set("name", std::to_string(bin)).set("count", counts[bin]).set("limits", std::move(limits)));
  }
  return rows;
}

}  // namespace

Datum place_in_bins(const PlaceRequest& request, Executor& executor) {
  const std::vector<Method> methods = chosen_methods(request, packing_methods, "bin packing");
  Input input(request.file);
  const Packing problem = read_packing(input, request.problem);
  std::optional<Deliveries> deliveries;
  if (executor.is_leader()) deliveries.emplace(request.outputs, std::vector{request.file});
  request.on_start();

  std::optional<Outcome> best;
  Datum rows = Datum::list();
  for (const Method method : methods) {
    Outcome outcome = pack_items(problem, method, settings_for(request, method), executor);
    close_gaps(outcome.placement.assignment, problem.bins());
    outcome.bound = static_cast<double>(packing_bound(placed_part(problem, outcome.placement.assignment)));
    require_sound(outcome, audit_packing(problem, outcome.placement));
    rows.push_back(outcome_figures(outcome, request));
    if (!best || outcome.placement.objective <= best->placement.objective) best = std::move(outcome);
  }
  if (!deliveries || !best) return {};

  Datum assignment = Datum::list();
  for (const std::int32_t bin : best->placement.assignment)
    assignment.push_back(bin == unplaced ? Datum() : Datum(bin));
  Datum result = outcome_figures(*best, request);
  result.set("audit", "passed")
      .set("problem", "packing")
      .set("minimized", "bins")
      .set("item", "item")
      .set("target", "bin");
  result.set("rejected", std::ranges::count(best->placement.assignment, unplaced));
  result.set("assignment", std::move(assignment)).set("bins", bin_rows(problem, best->placement));
  result.set("history", history_rows(*best, request));
  if (!request.method) result.set("methods", rows);
  deliveries->deliver(result);
  return result;
}

}  // namespace gridwright
