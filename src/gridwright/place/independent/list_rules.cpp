#include <algorithm>
#include <span>
#include <utility>

#include <gridwright/place/chance.hpp>
#include <gridwright/place/independent/list_rules.hpp>

namespace gridwright {
namespace {

/// A waiting task's two earliest finishes.
struct Prospect {
  std::size_t task = 0;
  std::int32_t machine = 0;
  std::int32_t second_machine = 0;
  double finish = impossible;
  double second_finish = impossible;
};

Prospect prospect_of(std::size_t task, const Matrix& times, const std::vector<double>& loads) {
  Prospect prospect{task};
  for (std::int32_t machine = 0; machine < std::ssize(loads); ++machine) {
    const double finish = loads[machine] + times[task][machine];
    if (finish < prospect.finish) {
      prospect = {task, machine, prospect.machine, finish, prospect.finish};
    } else if (finish < prospect.second_finish) {
      prospect.second_machine = machine;
      prospect.second_finish = finish;
    }
  }
  return prospect;
}

/// The task and machine with the earliest finish of all are those of some machine's shortest task that is left.
class ShortestTasks {
 public:
  /// It is of no use if the deadline passes meanwhile.
  ShortestTasks(const Matrix& times, const Deadline& deadline) : times_(times), is_taken_(times.rows()) {
    for (std::size_t machine = 0; machine < times.columns() && !deadline.passed(); ++machine) {
      std::vector<std::int32_t>& tasks = longest_first_.emplace_back(in_order(times.rows()));
      std::ranges::sort(tasks, std::greater(),
                        [&](std::int32_t task) { return std::pair(times[task][machine], task); });
    }
  }

  /// Of equals, the first task.
  std::size_t take_soonest(std::span<const double> loads) {
    std::pair<double, std::int32_t> soonest(impossible, std::ssize(is_taken_));
    for (std::size_t machine = 0; machine < loads.size(); ++machine) {
      std::vector<std::int32_t>& tasks = longest_first_[machine];
      const auto time_of = [&](std::int32_t task) { return times_[task][machine]; };
      while (is_taken_[tasks.back()]) tasks.pop_back();
      // Times that differ can round to one finish.
      for (auto next = tasks.rbegin(); next != tasks.rend() && loads[machine] + time_of(*next) <= soonest.first;) {
        if (is_taken_[*next]) {
          ++next;
          continue;
        }
        soonest = std::min(soonest, {loads[machine] + time_of(*next), *next});
        next = std::ranges::upper_bound(next, tasks.rend(), time_of(*next), {}, time_of);
      }
    }
    is_taken_[soonest.second] = true;
    return soonest.second;
  }

  [[nodiscard]] bool is_taken(std::size_t task) const { return is_taken_[task]; }

 private:
  const Matrix& times_;
  std::vector<bool> is_taken_;
  std::vector<std::vector<std::int32_t>> longest_first_;  ///< By machine.
};

}  // namespace

Assignment place_by_rule(const Matrix& times, ListRule rule, const Deadline& deadline) {
  const auto urgency = [rule](const Prospect& prospect) {
    return rule == ListRule::sufferage ? prospect.second_finish - prospect.finish : prospect.finish;
  };
  Assignment on(times.rows());
  std::vector<double> loads(times.columns());
  const auto assign = [&](const Prospect& prospect) { loads[on[prospect.task] = prospect.machine] = prospect.finish; };
  if (rule == ListRule::min_min) {
    ShortestTasks tasks(times, deadline);
    for (std::size_t left = on.size(); left > 0 && !deadline.passed(); --left)
      assign(prospect_of(tasks.take_soonest(loads), times, loads));
    for (std::size_t task = 0; task < on.size(); ++task) {
      if (!tasks.is_taken(task)) assign(prospect_of(task, times, loads));
    }
    return on;
  }
  std::vector<Prospect> waiting;
  waiting.reserve(times.rows());
  for (std::size_t task = 0; task < times.rows(); ++task) waiting.push_back(prospect_of(task, times, loads));
  while (!waiting.empty() && !deadline.passed()) {
    const auto chosen = std::ranges::max_element(waiting, {}, urgency);
    const std::int32_t machine = chosen->machine;
    assign(*chosen);
    waiting.erase(chosen);
    for (Prospect& prospect : waiting) {
      const bool is_stale =
          prospect.machine == machine || (rule == ListRule::sufferage && prospect.second_machine == machine);
      if (is_stale) prospect = prospect_of(prospect.task, times, loads);
    }
  }
  for (const Prospect& prospect : waiting) assign(prospect_of(prospect.task, times, loads));
  return on;
}

}  // namespace gridwright
