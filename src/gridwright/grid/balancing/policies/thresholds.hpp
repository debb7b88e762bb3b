#pragma once

#include <gridwright/grid/balancing/balancer.hpp>

namespace gridwright::balancing {

/// Loaded nodes look for one below the threshold, or nodes below it look for one above it, or both.
class Thresholds final : public Balancer {
 public:
  struct Rules {
    bool sends;
    bool receives;
    double threshold;
    std::size_t probes;
    Seconds period = forever;  ///< After which a node that is still below the threshold looks again.
  };

  explicit Thresholds(const Rules& rules) : rules_(rules) {}

  NodeId place(View& view, Row task, NodeId origin) override;
  void finished(View& view, NodeId node) override;
  void rebalance(View& view) override;
  [[nodiscard]] Seconds period() const override { return rules_.period; }

 private:
  Rules rules_;
};

}  // namespace gridwright::balancing
