#include <algorithm>
#include <cmath>

#include <gridwright/place/chance.hpp>
#include <gridwright/place/workflow/methods.hpp>

namespace gridwright {
namespace {

/// Makes priorities equal that differ only by rounding, so that the earlier task goes first.
std::vector<double> with_ties(std::vector<double> priorities) {
  constexpr int bits_kept = 36;
  for (double& priority : priorities) {
    int exponent = 0;
    const double fraction = std::frexp(priority, &exponent);
    priority = std::ldexp(std::round(std::ldexp(fraction, bits_kept)), exponent - bits_kept);
  }
  return priorities;
}

}  // namespace

Placement heft(const TaskGraph& graph, const Deadline& deadline) {
  return graph.insert(graph.order_by(with_ties(graph.longest_paths(Direction::backward))),
                      Assignment(graph.size(), any_processor), deadline);
}

Placement cpop(const TaskGraph& graph, const Deadline& deadline) {
  const std::vector<double> upward = graph.longest_paths(Direction::backward);
  std::vector<double> priority = graph.longest_paths(Direction::forward);
  for (std::size_t task = 0; task < graph.size(); ++task) priority[task] += upward[task] - graph.mean_time(task);
  const TaskOrder order = graph.order_by(with_ties(priority));

  TaskOrder path{order.front()};
  const auto onward = [&](const TaskGraph::Dependency& next) {
    return graph.mean_transfer(next.volume) + upward[next.task];
  };
  while (!graph.after(path.back()).empty()) path.push_back(std::ranges::max(graph.after(path.back()), {}, onward).task);
  const auto path_time = [&](std::int32_t processor) {
    double sum = 0;
    for (const std::int32_t task : path) sum += graph.workflow().execution[task][processor];
    return sum;
  };
  const std::int32_t fastest = std::ranges::min(in_order(graph.processors()), {}, path_time);
  Assignment on(graph.size(), any_processor);
  if (path_time(fastest) != impossible) {
    for (const std::int32_t task : path) on[task] = fastest;
  }
  return graph.insert(order, std::move(on), deadline);
}

}  // namespace gridwright
