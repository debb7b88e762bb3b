#include <gridwright/grid/balancing/balancer.hpp>

namespace gridwright::balancing {
namespace {

/// Each task goes to the least loaded of a few nodes, drawn at random.
class BestOf final : public Balancer {
 public:
  explicit BestOf(const Parameters& parameters) : choices_(parameters.own.integer("choices")) {}

  NodeId place(View& view, Row /*task*/, NodeId origin) override {
    NodeId best = origin;
    double least = forever;
    for (const NodeId node : view.random_nodes(origin, choices_)) {
      const double load = view.load(node);
      best = load < least ? node : best;
      least = std::min(load, least);
    }
    return best;
  }

 private:
  std::size_t choices_;
};

}  // namespace

BalancerMaker configure_best_of(const Parameters& parameters) { return configured<BestOf>(parameters); }

}  // namespace gridwright::balancing
