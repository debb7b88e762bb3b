#include <algorithm>
#include <cmath>

#include <gridwright/place/chance.hpp>
#include <gridwright/place/independent/machine_weights.hpp>
#include <gridwright/place/workflow/methods.hpp>

namespace gridwright {
namespace {

/// Each task's earliest start on each processor, if no task had to wait for one and every link were the best.
Matrix earliest_starts(const TaskGraph& graph, Direction direction) {
  const Workflow& workflow = graph.workflow();
  double latency = impossible;
  double bandwidth = 0;
  for (std::size_t p = 0; p < graph.processors(); ++p) {
    for (std::size_t q = 0; q < graph.processors(); ++q) {
      if (p == q) continue;
      latency = std::min(latency, workflow.processors.latency[p][q]);
      bandwidth = std::max(bandwidth, workflow.processors.bandwidth[p][q]);
    }
  }
  Matrix start(graph.size(), graph.processors());
  std::vector<double> soonest_end(graph.size(), impossible);
  TaskOrder order = graph.topological();
  if (direction == Direction::backward) std::ranges::reverse(order);
  for (const std::int32_t task : order) {
    for (std::size_t p = 0; p < graph.processors(); ++p) {
      for (const auto& [other, volume] : graph.before(task, direction)) {
        const double from_afar = bandwidth > 0 ? soonest_end[other] + latency + volume / bandwidth : impossible;
        start[task][p] = std::max(start[task][p], std::min(start[other][p] + workflow.execution[other][p], from_afar));
      }
      soonest_end[task] = std::min(soonest_end[task], start[task][p] + workflow.execution[task][p]);
    }
  }
  return start;
}

/// The tasks that cannot start before some time must all be done after it, and the last of them has a tail.
double work_bound(const std::vector<double>& heads, const std::vector<double>& work, const std::vector<double>& tails) {
  TaskOrder latest_first = in_order(heads.size());
  std::ranges::stable_sort(latest_first, std::greater(), [&](std::int32_t task) { return heads[task]; });
  double bound = 0;
  double sum = 0;
  double tail = impossible;
  for (const std::int32_t task : latest_first) {
    tail = std::min(tail, tails[task]);
    bound = std::max(bound, heads[task] + (sum += work[task]) + tail);
  }
  return bound;
}

}  // namespace

double workflow_bound(const TaskGraph& graph, const Deadline& deadline) {
  const Workflow& workflow = graph.workflow();
  const Matrix earlier = earliest_starts(graph, Direction::forward);
  const Matrix later = earliest_starts(graph, Direction::backward);
  const std::vector<double> weights = weigh_machines(workflow.execution, deadline).weights;
  std::vector<double> heads;
  std::vector<double> tails;
  std::vector<double> work(graph.size(), impossible);
  double bound = 0;
  for (std::size_t task = 0; task < graph.size(); ++task) {
    double path = impossible;
    for (std::size_t p = 0; p < graph.processors(); ++p) {
      path = std::min(path, earlier[task][p] + workflow.execution[task][p] + later[task][p]);
      work[task] = std::min(work[task], workflow.execution[task][p] * weights[p]);
    }
    bound = std::max(bound, path);
    heads.push_back(std::ranges::min(earlier[task]));
    tails.push_back(std::ranges::min(later[task]));
  }
  return std::max({bound, work_bound(heads, work, tails), work_bound(tails, work, heads)}) * (1 - 1e-10);
}

}  // namespace gridwright
