#include <gridwright/grid/balancing/balancer.hpp>

namespace gridwright::balancing {
namespace {

/// Each task goes to the least loaded of all the nodes.
class Shortest final : public Balancer {
 public:
  NodeId place(View& view, Row /*task*/, NodeId /*origin*/) override { return view.least_loaded(); }
};

}  // namespace

BalancerMaker configure_shortest(const Parameters& /*parameters*/) {
  return [] { return std::make_unique<Shortest>(); };
}

}  // namespace gridwright::balancing
