#include <gridwright/grid/balancing/balancer.hpp>

namespace gridwright::balancing {
namespace {

/// Each task goes to any node; or, given a threshold, only those that find their own node that loaded go to another.
class AtRandom final : public Balancer {
 public:
  explicit AtRandom(const Parameters& parameters) : threshold_(parameters.level("threshold", 0, 0)) {}

  NodeId place(View& view, Row /*task*/, NodeId origin) override {
    if (view.own_load(origin) < threshold_) return origin;
    const std::span<const NodeId> drawn = threshold_ > 0 ? view.random_peers(origin, 1) : view.random_nodes(origin, 1);
    return drawn.empty() ? origin : drawn.front();
  }

 private:
  double threshold_;
};

}  // namespace

BalancerMaker configure_random(const Parameters& parameters) { return configured<AtRandom>(parameters); }

}  // namespace gridwright::balancing
