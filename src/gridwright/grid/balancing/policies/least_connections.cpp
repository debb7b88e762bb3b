#include <gridwright/grid/balancing/balancer.hpp>

namespace gridwright::balancing {
namespace {

double overhead(const View& view, NodeId node) {
  constexpr double inactive_per_active = 256;
  return inactive_per_active * view.connections(node) + view.inactive(node);
}

double per_weight(const View& view, NodeId node) { return overhead(view, node) / view.weight(node); }
double expected_delay(const View& view, NodeId node) { return (view.connections(node) + 1.0) / view.weight(node); }
double idle_first(const View& view, NodeId node) {
  return view.connections(node) == 0 ? 0 : expected_delay(view, node);
}

/// Each request goes to the node of least cost, among those that have a weight.
template <double (*Cost)(const View&, NodeId)>
class LeastCost final : public Balancer {
 public:
  NodeId place(View& view, Row /*task*/, NodeId /*origin*/) override {
    return view.least([](View& all, NodeId node) { return all.weight(node) > 0 ? Cost(all, node) : forever; });
  }
};

}  // namespace

BalancerMaker configure_lc(const Parameters& /*parameters*/) {
  return [] { return std::make_unique<LeastCost<overhead>>(); };
}
BalancerMaker configure_wlc(const Parameters& /*parameters*/) {
  return [] { return std::make_unique<LeastCost<per_weight>>(); };
}
BalancerMaker configure_sed(const Parameters& /*parameters*/) {
  return [] { return std::make_unique<LeastCost<expected_delay>>(); };
}
BalancerMaker configure_nq(const Parameters& /*parameters*/) {
  return [] { return std::make_unique<LeastCost<idle_first>>(); };
}

}  // namespace gridwright::balancing
