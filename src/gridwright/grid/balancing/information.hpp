#pragma once

#include <deque>
#include <vector>

#include <gridwright/grid/balancing/nodes.hpp>
#include <gridwright/grid/balancing/ticker.hpp>

namespace gridwright::balancing {

/// What others know of each node's load: the truth if they probe it, or else its last report.
class Information {
 public:
  /// Reports go on while `is_busy()`.
  Information(Engine& engine, const Setup& setup, const Nodes& nodes, Record& record, std::function<bool()> is_busy);

  [[nodiscard]] bool is_reported() const { return setup_.information.report_interval > 0; }
  [[nodiscard]] double load(NodeId node) const { return is_reported() ? known_.nodes[node] : nodes_.load(node); }
  [[nodiscard]] double group_load(std::uint32_t group) const {
    return is_reported() ? known_.groups[group] : nodes_.group_load(group);
  }

  /// How many rounds of reports have arrived.
  [[nodiscard]] std::uint64_t rounds() const { return rounds_; }

  /// Call it when a task is about to join the cluster.
  void wake();

 private:
  struct Loads {
    std::vector<double> nodes;
    std::vector<double> groups;
  };

  [[nodiscard]] Loads measure() const;
  void report(std::uint64_t /*unused*/);
  void deliver(std::uint64_t /*unused*/);

  Engine& engine_;
  const Setup& setup_;
  const Nodes& nodes_;
  Record& record_;
  std::function<bool()> is_busy_;
  Ticker ticker_;
  Loads known_;
  std::deque<Loads> under_way_;
  std::uint64_t rounds_ = 0;
};

}  // namespace gridwright::balancing
