#include <algorithm>
#include <cmath>
#include <utility>

#include <gridwright/grid/balancing/policies/thresholds.hpp>

namespace gridwright::balancing {
namespace {

struct Stage {
  /// The share of busy cores at which it takes over, given what a move takes as a share of the mean task.
  std::function<double(double)> from;
  BalancerMaker make;
};

/// Measures how busy the nodes have lately been, and hands the decisions to the stage for that load.
class Adaptive final : public Balancer {
 public:
  Adaptive(std::vector<Stage> stages, Seconds period, Seconds window)
      : stages_(std::move(stages)), period_(period), window_(window) {
    for (const Stage& stage : stages_) balancers_.push_back(stage.make());
  }

  void begin(View& view) override {
    measured_at_ = view.now();
    for (const auto& balancer : balancers_) balancer->begin(view);
  }

  NodeId place(View& view, Row task, NodeId origin) override {
    move_time_ += (view.move_time(task) - move_time_) / ++tasks_;
    task_length_ = view.estimate(task, origin);
    return current().place(view, task, origin);
  }

  void finished(View& view, NodeId node) override { current().finished(view, node); }

  void rebalance(View& view) override {
    // Rounds are left out only while the cluster is empty.
    const Seconds idle = view.now() - std::exchange(measured_at_, view.now()) - period_;
    busy_ *= std::exp(-std::max(idle, 0.0) / window_);
    busy_ += (busy_share(view) - busy_) * -std::expm1(-period_ / window_);
    const double move_share = task_length_ > 0 ? move_time_ / task_length_ : 0;
    std::size_t stage = 0;
    while (stage + 1 < stages_.size() && busy_ >= stages_[stage + 1].from(move_share)) ++stage;
    switches_ += std::exchange(stage_, stage) != stage ? 1 : 0;
    if (current().period() < forever) current().rebalance(view);
  }

  [[nodiscard]] Seconds period() const override { return period_; }
  [[nodiscard]] Datum counts() const override { return Datum().set("policy_changes", switches_); }

 private:
  Balancer& current() { return *balancers_[stage_]; }

  static double busy_share(View& view) {
    double busy = 0;
    double cores = 0;
    for (NodeId node = 0; node < view.size(); ++node) {
      const double load = view.load(node);
      if (load == forever) continue;
      busy += std::min(load, 1.0) * view.node(node).cores;
      cores += view.node(node).cores;
    }
    return cores > 0 ? busy / cores : 1;
  }

  std::vector<Stage> stages_;
  std::vector<std::unique_ptr<Balancer>> balancers_;
  Seconds period_;
  Seconds window_;
  Time measured_at_;
  double busy_ = 0;
  double tasks_ = 0;
  Seconds move_time_ = 0;
  Seconds task_length_ = 0;
  std::size_t stage_ = 0;
  std::size_t switches_ = 0;
};

std::vector<Stage> usual_stages(const Parameters& parameters) {
  if (parameters.index == LoadIndex::utilization)
    throw parameters.balancing.error("load_index", "the usual stages count tasks; give each as a [[balancing.stage]]");
  const auto probes = static_cast<std::size_t>(parameters.own.integer("probes"));
  std::vector<Stage> stages;
  for (int queued = 0; queued < 3; ++queued) {
    // Under a low threshold a node idles while its next task is on the way, which needs cores to spare.
    // The two constants were fitted to where the fixed thresholds cross.
    const auto from = [queued](double move_share) { return 1 - (0.01 + std::pow(0.55 * move_share, queued)) / queued; };
    const Thresholds::Rules rules{true, true, queued + 1.0, probes};
    stages.push_back({from, [rules] { return std::make_unique<Thresholds>(rules); }});
  }
  return stages;
}

std::vector<Stage> given_stages(const Parameters& parameters) {
  std::vector<Stage> stages;
  for (const Scope& entry : parameters.balancing.entries("stage")) {
    const double from = entry.number("from");
    if (stages.empty() ? from != 0 : from <= stages.back().from(0))
      throw entry.error("from", "the first stage is from 0, and each later one from a higher load");
    const auto kind = std::ranges::find(balancer_kinds(), entry.text("policy"), &BalancerKind::name);
    stages.push_back(
        {[from](double /*move_share*/) { return from; },
         kind->configure({entry.inheriting(parameters.balancing), parameters.balancing, parameters.index, true})});
  }
  return stages;
}

}  // namespace

BalancerMaker configure_adaptive(const Parameters& parameters) {
  const Scope& settings = parameters.balancing;
  std::vector<Stage> stages = given_stages(parameters);
  if (stages.empty()) stages = usual_stages(parameters);
  return [stages = std::move(stages), period = settings.number("period"), window = settings.number("window")] {
    return std::make_unique<Adaptive>(stages, period, window);
  };
}

}  // namespace gridwright::balancing
