#include <gridwright/batch/weighted_priority.hpp>

namespace gridwright {

void add_priority_term(Obstacle& obstacle, std::string_view name, double value, double weight) {
  if (weight == 0) return;
  obstacle.terms.push_back({std::string(name), value, weight, value * weight});
  obstacle.priority += value * weight;
}

void describe_priority(const PriorityWeights& weights, double cores, Seconds estimate, Seconds wait,
                       Obstacle& obstacle) {
  add_priority_term(obstacle, "queue_minutes", wait / minute, weights.queue_minutes);
  add_priority_term(obstacle, "xfactor", 1 + wait / std::max(estimate, 1.0), weights.xfactor);
  add_priority_term(obstacle, "cores", cores, weights.cores);
  add_priority_term(obstacle, "limit_hours", estimate / hour, weights.limit_hours);
  add_priority_term(obstacle, "core_hours", cores * estimate / hour, weights.core_hours);
}

}  // namespace gridwright
