#include <algorithm>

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

}  // namespace

Assignment place_by_rule(const Matrix& times, ListRule rule, const Deadline& deadline) {
  const auto urgency = [rule](const Prospect& prospect) {
    if (rule == ListRule::sufferage) return prospect.second_finish - prospect.finish;
    return rule == ListRule::max_min ? prospect.finish : -prospect.finish;
  };
  Assignment on(times.rows());
  std::vector<double> loads(times.columns());
  const auto assign = [&](const Prospect& prospect) { loads[on[prospect.task] = prospect.machine] = prospect.finish; };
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
