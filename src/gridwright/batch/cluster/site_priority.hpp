#pragma once

#include <gridwright/batch/cluster/cluster_policy.hpp>
#include <gridwright/batch/cluster/windowed_usage.hpp>

namespace gridwright {

/// The terms of a weighted priority that only a cluster has: QoS, partition, fair share and staging.
class SitePriority {
 public:
  SitePriority(const SchedulerRules& rules, const ClusterState& state);

  /// Whether any of these terms can tell two jobs apart.
  [[nodiscard]] static bool matters(const SchedulerRules& rules, const Cluster& cluster);

  /// In the units of `PriorityWeights::score`.
  [[nodiscard]] double bonus(const ClusterJob& job);

  /// Whether the bonuses of waiting jobs should be worked out again. For fair share that is every five minutes.
  bool is_stale();

  /// A job has begun to run, or with a `sign` of -1 has stopped.
  void count(const ClusterJob& job, int sign);

  void describe(const ClusterJob& job, Obstacle& obstacle);

 private:
  [[nodiscard]] double fair_share(const ClusterJob& job);

  const SchedulerRules& rules_;
  const ClusterState& state_;
  WindowedUsage usage_;
  Time next_refresh_ = Time::dawn();
};

/// The minutes that a job would spend staging if it started now on the best nodes that are free.
double staging_minutes(const ClusterJob& job, const Availability& availability);

}  // namespace gridwright
