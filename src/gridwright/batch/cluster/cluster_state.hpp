#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <gridwright/batch/cluster/node_search.hpp>
#include <gridwright/batch/cluster/throttles.hpp>
#include <gridwright/engine/engine.hpp>
#include <gridwright/model/obstacle.hpp>

namespace gridwright {

/// All that a cluster's scheduler may look at, with the questions that every scheduler asks of it.
struct ClusterState {
  ClusterState(const Cluster& machine, const Engine& clock)
      : cluster(machine),
        engine(clock),
        availability(machine),
        closures(machine),
        search(machine, availability, closures),
        throttles(machine) {}
  ClusterState(const ClusterState&) = delete;
  ClusterState& operator=(const ClusterState&) = delete;
  ~ClusterState() = default;

  [[nodiscard]] Time now() const { return engine.now(); }

  /// The limit that keeps a waiting job from starting anywhere; null if none does.
  [[nodiscard]] const Throttle* limit_on(JobId id, Level level) const {
    return throttles.passed_by(jobs[id], Stage::running, level, now());
  }

  /// Looks for nodes on which the job can start now within its limits, and leaves them in its `placement`.
  bool place_now(JobId id, Level level, const NodeSet* within = nullptr);

  /// Whether the job would be within its limits on its `placement`.
  bool placement_keeps_limits(JobId id, Level level);

  /// After `place_now` has failed: whether there were nodes, but the job would have passed a limit on them.
  bool only_limits_forbid(JobId id);

  /// Books the job at its earliest start after now. Nothing if it has none, as when nodes are down.
  std::optional<HoldId> plan_earliest(JobId id, Time before = Time::never());

  /// The running jobs that must go for this one to start now, on the `placement` that this leaves in it. They are taken
  /// from those that `may_be_stopped(job)`, the lowest `rank_of(job)` first. None if not even all of them would do.
  template <class Predicate, class Rank>
  std::vector<JobId> victims_for(JobId id, Level level, Predicate may_be_stopped, Rank rank_of) {
    std::vector<JobId> candidates;
    for (const Availability::End& end : availability.run_ends()) {
      if (const JobId other = availability[end.hold].job; may_be_stopped(other)) candidates.push_back(other);
    }
    // Of equals, the last to arrive goes first.
    std::ranges::sort(candidates, {}, [&](JobId other) { return std::pair(rank_of(other), ~jobs[other].arrival); });
    return victims_among(id, level, candidates);
  }

  /// What keeps a job off the nodes, given the plans that stand: a limit, resources, licences, a reservation or a plan.
  /// The cause is empty if nothing does.
  Obstacle obstacle_to(JobId id);

  const Cluster& cluster;
  const Engine& engine;
  Availability availability;
  Closures closures;
  NodeSearch search;
  Throttles throttles;
  Slots<ClusterJob> jobs;

 private:
  std::vector<JobId> victims_among(JobId id, Level level, std::span<const JobId> candidates);
};

}  // namespace gridwright
