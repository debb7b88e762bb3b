#include <algorithm>
#include <cmath>
#include <utility>

#include <gridwright/grid/balancing/balancer.hpp>

namespace gridwright::balancing {
namespace {

/// In each round, a share of the difference in load crosses every link. Fractions of a task are carried over.
class Diffusion final : public Balancer {
 public:
  explicit Diffusion(const Parameters& parameters)
      : period_(parameters.balancing.number("period")), alpha_(parameters.own.number_or("alpha", 0)) {
    if (parameters.index == LoadIndex::utilization)
      throw parameters.balancing.error("load_index", "diffusion evens out numbers of tasks; use queue or average");
    if (alpha_ > 0) alpha_place_ = parameters.own.error("alpha", "").what();
  }

  void begin(View& view) override {
    constexpr std::uint64_t most_arcs = 100'000'000;
    if (view.topology().arcs() > most_arcs)
      throw InputError("balancing.topology: diffusion takes at most 50,000,000 links; choose one with fewer");
    double degree = 0;
    for (NodeId node = 0; node < view.size(); ++node)
      degree = std::max(degree, static_cast<double>(view.topology().neighbours(node).size()));
    if (alpha_ * degree > 1) {
      throw InputError("{1}a node with {0} neighbours would give more than it has; give at most 1/{0}", degree,
                       alpha_place_);
    }
    if (alpha_ == 0) alpha_ = 1 / (degree + 1);
    owed_.resize(view.topology().arcs() / 2);
    loads_.resize(view.size());
  }

  void rebalance(View& view) override {
    view.tell_neighbours();
    for (NodeId node = 0; node < view.size(); ++node) loads_[node] = view.own_load(node);
    auto owed = owed_.begin();
    for (NodeId node = 0; node < view.size(); ++node) {
      for (const NodeId peer : view.topology().neighbours(node)) {
        if (peer > node) flow(view, node, peer, *owed++);
      }
    }
  }

  [[nodiscard]] Seconds period() const override { return period_; }

 private:
  void flow(View& view, NodeId node, NodeId peer, double& owed) const {
    const double excess = (loads_[node] - loads_[peer]) * std::min(view.node(node).cores, view.node(peer).cores);
    // A difference of one task would only change sides, and a node that is down has an infinite load.
    if (!std::isfinite(excess) || std::abs(excess) <= 1 + 1e-9) return;
    const double due = owed + alpha_ * excess;
    const std::int64_t tasks = std::llround(due);
    owed = due - static_cast<double>(tasks);
    if (tasks < 0) std::swap(node, peer);
    for (std::int64_t left = std::abs(tasks); left > 0 && view.move(node, peer);) --left;
  }

  Seconds period_;
  double alpha_;
  std::string alpha_place_;  ///< How a message about it begins.
  std::vector<double> loads_;
  std::vector<double> owed_;  ///< By link, from its lower node to its higher.
};

}  // namespace

BalancerMaker configure_diffusion(const Parameters& parameters) { return configured<Diffusion>(parameters); }

}  // namespace gridwright::balancing
