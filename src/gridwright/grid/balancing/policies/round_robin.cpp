#include <algorithm>
#include <numeric>

#include <gridwright/grid/balancing/balancer.hpp>

namespace gridwright::balancing {
namespace {

/// Serves in turn the nodes whose weight reaches a bar, and lowers the bar after each pass.
template <bool IsWeighted>
class RoundRobin final : public Balancer {
 public:
  void begin(View& view) override {
    for (NodeId node = 0; node < view.size(); ++node) step_ = std::gcd(step_, view.node(node).weight);
  }

  NodeId place(View& view, Row /*task*/, NodeId origin) override {
    // Two passes suffice: after one, the bar is no higher than the top weight of the nodes that are up.
    for (NodeId tried = 0; tried < 2 * view.size(); ++tried) {
      const NodeId node = next_;
      next_ = (next_ + 1) % view.size();
      if (IsWeighted && node == 0) lower_bar(view);
      if (view.weight(node) >= std::max(bar_, 1)) return node;
    }
    return origin;
  }

 private:
  void lower_bar(View& view) {
    const std::int32_t top = view.weight(view.least([](View& all, NodeId node) { return -1.0 * all.weight(node); }));
    bar_ = bar_ > step_ ? std::min(bar_ - step_, top) : top;
  }

  NodeId next_ = 0;
  std::int32_t step_ = 0;
  std::int32_t bar_ = 0;
};

}  // namespace

BalancerMaker configure_rr(const Parameters& /*parameters*/) {
  return [] { return std::make_unique<RoundRobin<false>>(); };
}
BalancerMaker configure_wrr(const Parameters& /*parameters*/) {
  return [] { return std::make_unique<RoundRobin<true>>(); };
}

}  // namespace gridwright::balancing
