#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <vector>

#include <gridwright/batch/cluster/cluster_state.hpp>
#include <gridwright/batch/slurm/node_selection.hpp>

namespace gridwright::slurm {

/// The plan of one backfill cycle. As in Slurm, it fences off whole nodes, however little of them a job needs.
class Plan {
 public:
  /// When running jobs will have left some room on each of a set of nodes. It is kept from cycle to cycle.
  struct Openings {
    struct Opening {
      Time time;
      NodeId node;
    };

    Resources room;
    bool needs_idle_node = false;
    std::vector<Opening> by_time;  ///< Of the nodes that are large enough.
    std::uint64_t revision = 0;
  };

  /// A job as it is planned: an even share on each of so many nodes.
  struct Need {
    std::shared_ptr<Openings> openings;
    std::size_t nodes = 0;
  };

  Plan(const Rules& rules, ClusterState& state);

  void running(const ClusterJob& job);
  void stopped(const ClusterJob& job);

  /// The expected end of some running job has moved.
  void disturbed() { ends_have_moved_ = true; }

  Need need_of(const ClusterJob& job);
  void clear();

  /// The job's earliest start from `from` on and before `before`; `never` if it has none.
  Time earliest(const ClusterJob& job, const Need& need, Time from, Time before);

  /// Fences off nodes for a job whose start `earliest` has just found. Returns whether any has a core free now.
  bool reserve(const ClusterJob& job, const Need& need, Time start);

  /// The nodes with a core free now that are not fenced off before `until`.
  const NodeSet& open_until(Time until);

  [[nodiscard]] bool leaves_alone(const Placement& placement, Time until) const;

 private:
  struct Run {
    Time end;
    Resources held;
    HoldId hold;
  };

  /// A node, with the first time at which it could take the job.
  using Offer = Openings::Opening;

  std::shared_ptr<Openings> openings_for(const GroupDemand& group, const Resources& room, bool needs_idle_node);
  void add_run(HoldId id);
  void refresh(Openings& openings);
  [[nodiscard]] Time opening_of(NodeId node, const Openings& openings) const;
  [[nodiscard]] Time first_gap(NodeId node, Time from, Seconds length) const;
  Time best_offers(const ClusterJob& job, const Need& need, Time from, Time before);
  [[nodiscard]] Time end_of_batch(Time release) const;
  Time choose_nodes(const Need& need, Time start, Seconds length);

  ClusterState& state_;
  Seconds resolution_;
  BestFit best_fit_;

  std::vector<std::vector<Run>> runs_;     ///< By node, the latest end first.
  std::vector<std::uint64_t> changed_at_;  ///< By node.
  std::uint64_t revision_ = 1;
  bool ends_have_moved_ = false;
  std::map<std::pair<const Eligible*, std::array<std::int32_t, 5>>, std::shared_ptr<Openings>> openings_;
  std::size_t openings_kept_ = 0;

  std::vector<std::vector<Span>> fences_;  ///< By node, in order of time.
  std::vector<NodeId> fenced_;
  std::vector<std::pair<Time, NodeSet>> open_fences_;  ///< The plans that take a node with a core free now.

  // Scratch.
  std::vector<Offer> offers_;
  std::vector<Offer> changed_;
  std::vector<BestFit::Room> rooms_;
  NodeSet allowed_;
  NodeSet welcome_;
};

}  // namespace gridwright::slurm
