#include <algorithm>
#include <queue>

#include <gridwright/place/workflow/task_graph.hpp>

namespace gridwright {
namespace {

/// When one processor is idle. Gaps too short for any task are forgotten, so a full schedule has few to search.
class IdleTimes {
 public:
  struct Slot {
    std::size_t gap = 0;
    double start = 0;
  };

  [[nodiscard]] Slot earliest(double ready, double length, bool only_last) const {
    auto gap = only_last ? gaps_.end() - 1 : std::ranges::lower_bound(gaps_, ready + length, {}, &Gap::end);
    while (std::max(gap->start, ready) + length > gap->end) ++gap;
    return {static_cast<std::size_t>(gap - gaps_.begin()), std::max(gap->start, ready)};
  }

  void occupy(const Slot& slot, double end, double shortest_useful) {
    auto gap = gaps_.begin() + static_cast<std::ptrdiff_t>(slot.gap);
    const Gap earlier{std::exchange(gap->start, end), slot.start};
    if (gap->start + shortest_useful > gap->end) gap = gaps_.erase(gap);
    if (earlier.start + shortest_useful <= earlier.end) gaps_.insert(gap, earlier);
  }

 private:
  struct Gap {
    double start = 0;
    double end = 0;
  };

  std::vector<Gap> gaps_{{0, impossible}};
};

Direction opposite(Direction direction) {
  return direction == Direction::forward ? Direction::backward : Direction::forward;
}

}  // namespace

TaskGraph::TaskGraph(const Workflow& workflow)
    : workflow_(workflow),
      parents_(workflow.tasks.count),
      children_(workflow.tasks.count),
      topological_(topological_order(workflow)),
      shortest_time_(std::ranges::min(workflow.execution.cells())) {
  for (const auto& [from, to, volume] : workflow.edges) {
    parents_[to].push_back({from, volume});
    children_[from].push_back({to, volume});
  }
  for (std::size_t task = 0; task < size(); ++task) {
    double sum = 0;
    double count = 0;
    for (const double time : workflow.execution[task]) {
      if (time != impossible) sum += time, ++count;
    }
    if (count == 0) {
      throw InputError("no placement exists: task {} is forbidden on every processor", workflow.tasks.mention(task));
    }
    mean_times_.push_back(sum / count);
  }
  for (std::size_t p = 0; p < processors(); ++p) {
    for (std::size_t q = 0; q < processors(); ++q) {
      if (p == q) continue;
      mean_latency_ += workflow.processors.latency[p][q];
      mean_slowness_ += 1 / workflow.processors.bandwidth[p][q];
    }
  }
  const auto pairs = static_cast<double>(std::max<std::size_t>(processors() * (processors() - 1), 1));
  mean_latency_ /= pairs;
  mean_slowness_ /= pairs;
}

std::vector<double> TaskGraph::longest_paths(Direction direction) const {
  std::vector<double> length(size());
  for (std::size_t step = 0; step < size(); ++step) {
    const std::int32_t task = topological_[direction == Direction::forward ? step : size() - 1 - step];
    for (const auto& [other, volume] : before(task, direction)) {
      length[task] = std::max(length[task], length[other] + mean_transfer(volume));
    }
    length[task] += mean_time(task);
  }
  return length;
}

TaskOrder TaskGraph::order_by(const std::vector<double>& priority, Direction direction) const {
  std::priority_queue<std::pair<double, std::int32_t>> ready;
  std::vector<std::size_t> waiting(size());
  for (std::int32_t task = 0; task < std::ssize(waiting); ++task) {
    waiting[task] = before(task, direction).size();
    if (waiting[task] == 0) ready.emplace(priority[task], -task);
  }
  TaskOrder order;
  while (!ready.empty()) {
    order.push_back(-ready.top().second);
    ready.pop();
    for (const Dependency& next : before(order.back(), opposite(direction))) {
      if (--waiting[next.task] == 0) ready.emplace(priority[next.task], -next.task);
    }
  }
  return order;
}

Placement TaskGraph::insert(const TaskOrder& order, Assignment on, const Deadline& deadline,
                            Direction direction) const {
  constexpr std::size_t tasks_between_clocks = 256;
  std::vector<IdleTimes> idle(processors());
  std::vector<double> start(size());
  std::vector<double> end(size());
  bool is_late = false;
  for (std::size_t step = 1; step <= size(); ++step) {
    if (step % tasks_between_clocks == 0) is_late = deadline.passed();
    const std::int32_t task = order[step - 1];
    const std::size_t first = on[task] == any_processor ? 0 : on[task];
    const std::size_t last = on[task] == any_processor ? processors() : first + 1;
    IdleTimes::Slot best;
    end[task] = impossible;
    for (std::size_t p = first; p < last; ++p) {
      const double length = workflow_.execution[task][p];
      if (length == impossible) continue;
      double ready = 0;
      for (const auto& [other, volume] : before(task, direction)) {
        ready = std::max(
            ready, end[other] + (direction == Direction::forward ? workflow_.transfer_time(volume, on[other], p)
                                                                 : workflow_.transfer_time(volume, p, on[other])));
      }
      if (ready + length >= end[task]) continue;
      const IdleTimes::Slot slot = idle[p].earliest(ready, length, is_late);
      if (slot.start + length >= end[task]) continue;
      best = slot;
      end[task] = slot.start + length;
      on[task] = static_cast<std::int32_t>(p);
    }
    start[task] = best.start;
    idle[on[task]].occupy(best, end[task], shortest_time_);
  }
  return {std::move(on), std::move(start), std::ranges::max(end)};
}

TaskOrder TaskGraph::order_of(const Placement& schedule, Direction direction, bool is_reversed) const {
  std::vector<double> priority(size());
  for (std::size_t task = 0; task < size(); ++task) {
    const double length = workflow_.execution[task][schedule.assignment[task]];
    priority[task] = is_reversed ? schedule.start[task] + length : -(schedule.start[task] + length / 2);
  }
  return order_by(priority, direction);
}

}  // namespace gridwright
