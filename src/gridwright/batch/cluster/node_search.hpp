#pragma once

#include <cstdint>
#include <vector>

#include <gridwright/batch/cluster/availability.hpp>
#include <gridwright/batch/cluster/closures.hpp>
#include <gridwright/batch/cluster/node_order.hpp>

namespace gridwright {

/// Finds nodes for jobs. A search stops at the first nodes that suffice, and passes over full ones 64 at a time.
class NodeSearch {
 public:
  NodeSearch(const Cluster& cluster, const Availability& availability, Closures& closures);

  void set_order(NodeOrder order);

  /// Places a job for its whole estimate from `start`, around running jobs, plans and reservations.
  bool place(const ClusterJob& job, Time start, Time now, Placement& placement, const NodeSet* within = nullptr);

  /// Like `place` from `now`, but it takes the first nodes that suffice where the order would weigh them all.
  bool place_anyhow(const ClusterJob& job, Time now, Placement& placement, const NodeSet& within);

  /// Whether a placement that was found before is still free from `now` for `length`.
  bool is_free(const ClusterJob& job, const Placement& placement, Time now, Seconds length);

  /// The earliest start after `now` and before `before`, with its placement; `never` if there is none.
  Time earliest(const ClusterJob& job, Time now, Placement& placement, Time before = Time::never());

  /// Places a job as if the cluster were empty and all up, and had no reservations unless `start` is known.
  bool place_on_empty(const ClusterJob& job, Placement& placement, Time start = unknown<Time>);

  /// How many of a group's tasks some room on a node could take.
  [[nodiscard]] std::int32_t tasks_in(const Resources& room, NodeId node, const GroupDemand& group,
                                      bool is_exclusive) const;

  /// Tells where a job has started. Returns how many nodes a plain walk along the list would have looked at for it.
  std::size_t note_start(const Placement& placement);

 private:
  /// One search: the job, when it would run, and what has been taken for it so far.
  struct Attempt {
    const ClusterJob& job;
    Span span;
    Time now;
    bool is_on_empty;
    Placement& placement;
    std::uint8_t group = 0;
    std::int32_t tasks_left = 0;
    std::int32_t nodes_taken = 0;
  };

  /// Nodes to take before others.
  struct Preference {
    const NodeSet* nodes;
    bool is_inverted;
  };

  bool place_within_islands(Attempt& attempt);
  bool place_groups(Attempt& attempt, const NodeSet& nodes);
  bool place_group(Attempt& attempt, const NodeSet& nodes);
  bool place_on_largest(Attempt& attempt, const NodeSet& nodes);
  bool place_licenses(Attempt& attempt) const;
  void find_preferences(const Attempt& attempt);
  void arrange_gathered(const Attempt& attempt, bool is_by_time);
  bool offer_all(Attempt& attempt, const NodeSet& nodes);
  bool offer(Attempt& attempt, NodeCandidate candidate) const;
  [[nodiscard]] std::int32_t tasks_on(const Attempt& attempt, NodeId node) const;
  [[nodiscard]] Time first_time_with_cores(std::int32_t cores, Time now) const;

  const Cluster& cluster_;
  const Availability& availability_;
  Closures& closures_;
  std::vector<NodeAccess> access_;
  NodeOrder order_;
  bool takes_any_ = false;
  NodeId cursor_ = 0;  ///< Where the next search begins.

  // Scratch.
  NodeSet allowed_;
  NodeSet welcome_;
  NodeSet island_;
  NodeSet candidates_;
  NodeSet wanted_later_;
  NodeSet tier_;
  std::vector<Preference> preferences_;
  std::vector<NodeCandidate> gathered_;
  std::vector<std::int32_t> tasks_by_node_;
  NodeSet counted_;  ///< Those that have some.
};

}  // namespace gridwright
