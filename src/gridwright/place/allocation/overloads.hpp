#pragma once

#include <algorithm>

#include <gridwright/place/allocation/module_graph.hpp>

namespace gridwright {

/// Lets a search cross the limits for a fine. Each resource of each processor has its own rate, which rises while it
/// is overloaded and falls while it is not.
class Overloads {
 public:
  /// `fine` is the first rate for the excess of one typical node.
  Overloads(const ModuleGraph& graph, const Assignment& on, double fine);

  /// The fine that goes away if the node leaves.
  [[nodiscard]] double relief(std::int32_t node, std::int32_t from) const {
    double sum = 0;
    for (const auto& [resource, amount] : graph_.needs[node]) sum -= change(resource, from, -amount);
    return sum;
  }

  /// The fine that is added if the node arrives.
  [[nodiscard]] double burden(std::int32_t node, std::int32_t to) const {
    double sum = 0;
    for (const auto& [resource, amount] : graph_.needs[node]) sum += change(resource, to, amount);
    return sum;
  }

  /// The change in fines if `node` on `here` and `other` on `there` trade places.
  [[nodiscard]] double swap_change(std::int32_t node, std::int32_t here, std::int32_t other, std::int32_t there) const;

  void move(std::int32_t node, std::int32_t from, std::int32_t to) {
    graph_.hold(node, from, excess_, -1);
    graph_.hold(node, to, excess_);
  }

  /// Adjusts the rates, ever more strictly as the search's `progress` nears 1. Returns whether all limits are kept.
  bool review(double progress);

 private:
  [[nodiscard]] double change(std::int32_t resource, std::int32_t processor, double amount) const {
    const double excess = excess_[resource][processor];
    return rate_[resource][processor] * (std::max(excess + amount, 0.0) - std::max(excess, 0.0));
  }

  const ModuleGraph& graph_;
  double fine_;
  Matrix excess_;
  Matrix rate_;
};

/// The last resort: moves nodes off overloaded processors, each to the nearest one that has room for it.
void evict(const ModuleGraph& graph, Assignment& on);

}  // namespace gridwright
