#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <gridwright/batch/slurm/node_selection.hpp>
#include <gridwright/batch/slurm/openings.hpp>

namespace gridwright::slurm {

/// The plan of one backfill cycle. As in Slurm, it fences off whole nodes, however little of them a job needs.
/// Its cost grows with the jobs that run and are planned, and only by a word for each 64 nodes.
class Plan {
 public:
  Plan(const Rules& rules, ClusterState& state);

  void clear();

  /// The job's earliest start from `from` on and before `before`; `never` if it has none. The need's openings must be
  /// fresh.
  Time earliest(const ClusterJob& job, const Need& need, Time from, Time before);

  /// How far `reserve` might put off a start.
  [[nodiscard]] Time latest_start(Time start) const;

  /// Fences off nodes for a job whose start `earliest` has just found. Returns whether that narrows `open_until`.
  bool reserve(const ClusterJob& job, const Need& need, Time start);

  /// Preemption has freed nodes during the cycle.
  void nodes_were_freed();

  /// The nodes with a core free now that are not fenced off before `until`.
  const NodeSet& open_until(Time until);

  /// The start of the last fence that narrows `open_until`; `dawn` if none does.
  [[nodiscard]] Time last_fence_before(Time until) const;

  /// Whether none of a placement's nodes, free or not, is fenced off before `until`.
  bool leaves_alone(const Placement& placement, Time until);

 private:
  struct Fence {
    Span span;
    std::uint32_t first_patch;
    std::uint32_t patches;
  };

  [[nodiscard]] std::span<const Patch> patches_of(const Fence& fence) const {
    return {patches_.data() + fence.first_patch, fence.patches};
  }

  const Words& allowed_nodes(const ClusterJob& job, const Need& need, Time start);
  void withdraw_fenced(Span span, Words& nodes) const;
  bool fits_at(const ClusterJob& job, const Need& need, Time start);
  Time first_chance(const ClusterJob& job, const Need& need, Time start);
  [[nodiscard]] Time end_of_batch(Time release) const;
  void take_soonest(const Need& need);
  Time choose_nodes(const ClusterJob& job, const Need& need, Time start);
  bool fence_open_nodes(const Fence& fence);

  ClusterState& state_;
  Seconds resolution_;
  BestFit best_fit_;

  std::uint64_t number_ = 0;
  std::vector<Fence> fences_;  ///< In order of their ends.
  std::vector<Patch> patches_;
  std::vector<std::pair<Time, NodeSet>> open_fences_;  ///< From when nodes with a core free now are fenced off.
  Span last_tried_;                                    ///< The next job often asks for the same.
  Words unfenced_then_;

  // What `fits_at` found last.
  Words offered_;
  Time enough_at_;

  // Scratch.
  Words batch_;
  NodeSet allowed_;
  NodeSet welcome_;
};

}  // namespace gridwright::slurm
