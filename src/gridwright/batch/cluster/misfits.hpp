#pragma once

#include <cstdint>
#include <vector>

#include <gridwright/batch/cluster/shapes.hpp>

namespace gridwright {

enum class Fit : std::uint8_t {
  placed,
  no_nodes,
  over_limit,
  over_limit_there,  ///< On the nodes that it was offered. Others might have done.
};

/// Remembers the shapes that found no nodes now, so that other jobs of those shapes need no search. What it knows
/// holds for as long as nothing is freed and no more nodes are offered.
class Misfits {
 public:
  Misfits(ClusterState& state, Shapes& shapes) : state_(state), shapes_(shapes) {}

  void clear();
  bool contains(JobId id);

  /// The job found no nodes. Of the plans in its way, the last begins at `last_plan`.
  void add(JobId id, Time last_plan);

  /// Like `ClusterState::place_now`.
  Fit place_now(JobId id, Level level, const NodeSet* within = nullptr);

 private:
  ClusterState& state_;
  Shapes& shapes_;
  std::vector<Time> too_late_;  ///< By shape: a job that would end then or later does not fit.
  std::vector<ShapeId> added_;
};

}  // namespace gridwright
