#include <cmath>

#include <gridwright/grid/balancing/balancer.hpp>

namespace gridwright::balancing {
namespace {

/// In each round, the pairs along the next dimension of a hypercube even out their loads.
class DimensionExchange final : public Balancer {
 public:
  explicit DimensionExchange(const Parameters& parameters) : period_(parameters.balancing.number("period")) {
    if (parameters.index == LoadIndex::utilization)
      throw parameters.balancing.error("load_index", "this policy evens out numbers of tasks; use queue or average");
    if (parameters.balancing.text_or("topology", "hypercube") != "hypercube")
      throw parameters.balancing.error("topology", "dimension-exchange needs \"hypercube\"");
  }

  void rebalance(View& view) override {
    view.tell_neighbours();
    for (NodeId node = 0; node < view.size(); ++node) {
      if (const NodeId peer = node ^ bit_; node < peer && peer < view.size()) even_out(view, node, peer);
    }
    bit_ = 2 * bit_ < view.size() ? 2 * bit_ : 1;
  }

  [[nodiscard]] Seconds period() const override { return period_; }

 private:
  static void even_out(View& view, NodeId fuller, NodeId other) {
    if (view.own_load(fuller) < view.own_load(other)) std::swap(fuller, other);
    const double per_task = 1.0 / view.node(fuller).cores + 1.0 / view.node(other).cores;
    const double tasks = (view.own_load(fuller) - view.own_load(other)) / per_task + 1e-9;
    if (!std::isfinite(tasks)) return;
    for (auto left = static_cast<std::int64_t>(tasks); left > 0 && view.move(fuller, other);) --left;
  }

  Seconds period_;
  NodeId bit_ = 1;
};

}  // namespace

BalancerMaker configure_dimension_exchange(const Parameters& parameters) {
  return configured<DimensionExchange>(parameters);
}

}  // namespace gridwright::balancing
