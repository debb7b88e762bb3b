#include <gridwright/grid/balancing/policies/thresholds.hpp>

namespace gridwright::balancing {
namespace {

BalancerMaker configure(const Parameters& parameters, bool sends, bool receives) {
  const Thresholds::Rules rules{
      sends, receives, parameters.level("threshold", 1, 0.8),
      static_cast<std::size_t>(parameters.own.integer("probes")),
      receives && !parameters.is_stage ? parameters.balancing.number_or("period", forever) : forever};
  return [rules] { return std::make_unique<Thresholds>(rules); };
}

}  // namespace

NodeId Thresholds::place(View& view, Row /*task*/, NodeId origin) {
  if (!rules_.sends || view.own_load(origin) < rules_.threshold) return origin;
  for (const NodeId peer : view.random_peers(origin, rules_.probes)) {
    if (view.load(peer) < rules_.threshold) return peer;
  }
  return origin;
}

void Thresholds::finished(View& view, NodeId node) {
  if (!rules_.receives || view.own_load(node) >= rules_.threshold) return;
  for (const NodeId peer : view.random_peers(node, rules_.probes)) {
    if (view.load(peer) > rules_.threshold && view.move(peer, node)) return;
  }
}

void Thresholds::rebalance(View& view) {
  for (NodeId node = 0; node < view.size(); ++node) finished(view, node);
}

BalancerMaker configure_sender(const Parameters& parameters) { return configure(parameters, true, false); }
BalancerMaker configure_receiver(const Parameters& parameters) { return configure(parameters, false, true); }
BalancerMaker configure_symmetric(const Parameters& parameters) { return configure(parameters, true, true); }

}  // namespace gridwright::balancing
