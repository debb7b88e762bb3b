#include <algorithm>

#include <gridwright/place/attempt.hpp>
#include <gridwright/place/exact/formulations.hpp>
#include <gridwright/place/workflow/methods.hpp>

namespace gridwright {
namespace {

constexpr std::size_t population = 24;

void solve_exactly(const TaskGraph& graph, Attempt& attempt) {
  const double unit = attempt.cost_unit();
  const Programme programme = programme_of(graph, attempt.outcome().placement.objective, unit);
  const auto take = [&](const std::vector<double>& values) {
    Placement rough{programme.assignment_of(values),
                    {values.end() - static_cast<std::ptrdiff_t>(graph.size()), values.end()}};
    for (double& start : rough.start) start *= unit;
    attempt.offer(graph.insert(graph.order_of(rough), rough.assignment, {}));
  };
  attempt.solve(programme, unit, take, [](double bound) { return bound; });
}

}  // namespace

std::string_view workflow_obstacle(Method method) {
  if (only_packs(method)) return "it is for volumes, with --pools";
  return method == Method::mincut || (method >= Method::merge && method <= Method::sufferage) ? "it knows no precedence"
                                                                                              : "";
}

void place_workflow(const Workflow& problem, Attempt& attempt) {
  const TaskGraph graph(problem);
  if (attempt.method() != Method::cpop) attempt.offer(heft(graph, attempt.deadline()));
  if (attempt.method() != Method::heft) attempt.offer(cpop(graph, attempt.deadline()));
  attempt.raise_bound(workflow_bound(graph, attempt.deadline().share(0.1)));
  if (attempt.method() == Method::heft || attempt.method() == Method::cpop) return;
  const ScheduleSearch search(graph);
  if (const auto best = attempt.search(search, {search.encode(attempt.outcome().placement)}, population)) {
    attempt.offer(search.decode(*best));
  }
  if (attempt.method() == Method::exact) solve_exactly(graph, attempt);
}

}  // namespace gridwright
