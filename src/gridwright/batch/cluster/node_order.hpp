#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include <gridwright/batch/cluster/availability.hpp>
#include <gridwright/model/scheduler_rules.hpp>

namespace gridwright {

/// A node that could take some of a group's tasks.
struct NodeCandidate {
  NodeId node;
  std::int32_t tasks;
};

/// The order in which a search offers nodes to a job.
struct NodeOrder {
  /// What to do about nodes that are planned for a later job.
  enum class Planned : std::uint8_t {
    ignore,
    avoid,         ///< A job that starts now takes them last.
    longest_free,  ///< The same, and of those it takes first the ones that are needed latest.
    fill,  ///< A job that starts now takes them first, and a plan takes busy nodes first: idle ones stay free longest.
  };

  std::vector<NodeSet> tiers;  ///< Tried one after another. None means one of all nodes.
  bool is_backwards = false;
  bool resumes = false;       ///< Begins after the last node that was taken, not at the end of the list.
  bool follows_data = false;  ///< Nodes that hold the job's input come first.
  Planned planned = Planned::ignore;

  /// If set, reorders all the candidates of a tier.
  std::function<void(const Availability&, const GroupDemand&, std::vector<NodeCandidate>&)> arrange;
};

NodeOrder node_order(NodeChoice choice, const Cluster& cluster);

/// Tiers of the nodes that have the same key, the lowest first.
std::vector<NodeSet> tiers_by(const Cluster& cluster, const std::function<double(NodeId)>& key);

/// An `arrange` that puts the highest score first.
decltype(NodeOrder::arrange) highest_first(std::function<double(const Availability&, NodeId)> score);

}  // namespace gridwright
