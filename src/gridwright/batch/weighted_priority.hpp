#pragma once

#include <gridwright/model/obstacle.hpp>
#include <gridwright/model/scheduler_rules.hpp>

namespace gridwright {

/// Adds the terms of `PriorityWeights::score` that have a weight.
void describe_priority(const PriorityWeights& weights, double cores, Seconds estimate, Seconds wait,
                       Obstacle& obstacle);

/// Adds a term, unless its weight is 0.
void add_priority_term(Obstacle& obstacle, std::string_view name, double value, double weight);

}  // namespace gridwright
