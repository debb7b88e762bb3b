#include <algorithm>

#include <gridwright/grid/balancing/balancer.hpp>
#include <gridwright/grid/balancing/policies/gradient.hpp>

namespace gridwright::balancing {
namespace {

/// In each round, every heavily loaded node sends one task towards the nearest light one.
class Gradient final : public Balancer {
 public:
  explicit Gradient(const Parameters& parameters)
      : period_(parameters.balancing.number("period")),
        low_(parameters.level("low", 1, 0.5)),
        high_(parameters.level("high", std::max(low_, 1.0), std::max(low_, 0.8))) {
    if (high_ < low_) throw parameters.own.error("high", "this is below the mark `low`");
  }

  void rebalance(View& view) override {
    if (!proximities_) proximities_.emplace(view.topology());
    std::vector<double> loads(view.size());
    for (NodeId node = 0; node < view.size(); ++node) loads[node] = view.own_load(node);
    proximities_->update(loads, low_);
    view.tell_neighbours();
    const std::vector<std::uint32_t>& hops = proximities_->hops();
    for (NodeId node = 0; node < view.size(); ++node) {
      if (loads[node] <= high_ || hops[node] == proximities_->far()) continue;
      const auto hops_of = [&](NodeId peer) { return hops[peer]; };
      view.move(node, std::ranges::min(view.random_peers(node, view.size()), {}, hops_of));
    }
  }

  [[nodiscard]] Seconds period() const override { return period_; }

 private:
  Seconds period_;
  double low_;
  double high_;
  std::optional<Proximities> proximities_;
};

}  // namespace

void Proximities::update(std::span<const double> loads, double low_mark) {
  std::vector<std::uint32_t> next(hops_.size(), far_);
  for (NodeId node = 0; node < next.size(); ++node) {
    if (loads[node] == forever) continue;
    for (const NodeId peer : topology_->neighbours(node)) next[node] = std::min(next[node], hops_[peer] + 1);
    if (loads[node] < low_mark) next[node] = 0;
  }
  hops_ = std::move(next);
}

BalancerMaker configure_gradient(const Parameters& parameters) { return configured<Gradient>(parameters); }

}  // namespace gridwright::balancing
