#include <algorithm>

#include <gridwright/batch/cluster/site_priority.hpp>
#include <gridwright/batch/weighted_priority.hpp>

namespace gridwright {

double staging_minutes(const ClusterJob& job, const Availability& availability) {
  if (job.staging == 0 || job.demand.data == nullptr) return job.staging / minute;
  std::int64_t cores_by_data = 0;
  job.demand.data->for_each([&](NodeId node) {
    if (availability.open().contains(node)) cores_by_data += availability.free_now(node).cores;
  });
  return cores_by_data >= job.demand.cores ? 0 : job.staging / minute;
}

SitePriority::SitePriority(const SchedulerRules& rules, const ClusterState& state)
    : rules_(rules), state_(state), usage_(rules.fair_share.windows, state.cluster.origin.value_or(0)) {}

bool SitePriority::matters(const SchedulerRules& rules, const Cluster& cluster) {
  const auto has_priority = [](const auto& named) { return named.priority != 0; };
  return rules.fair_share.weight != 0 || rules.staging_weight != 0 || std::ranges::any_of(cluster.qos, has_priority) ||
         std::ranges::any_of(cluster.partitions, has_priority);
}

double SitePriority::fair_share(const ClusterJob& job) {
  const FairShareRules& rules = rules_.fair_share;
  usage_.advance(state_.now());
  const auto target = rules.targets.find(job.identity->names[rules.by]);
  return (target == rules.targets.end() ? 0 : target->second) - usage_.percent(rules.by, *job.identity);
}

double SitePriority::bonus(const ClusterJob& job) {
  const Identity& identity = *job.identity;
  double points = (identity.qos != nullptr ? identity.qos->priority : 0) +
                  (identity.partition != nullptr ? identity.partition->priority : 0);
  if (rules_.fair_share.weight != 0) points += rules_.fair_share.weight * fair_share(job);
  if (rules_.staging_weight != 0) points += rules_.staging_weight * staging_minutes(job, state_.availability);
  return hour * points;
}

bool SitePriority::is_stale() {
  if (rules_.staging_weight != 0) return true;
  if (rules_.fair_share.weight == 0 || state_.now() < next_refresh_) return false;
  next_refresh_ = state_.now() + 5 * minute;
  return true;
}

void SitePriority::count(const ClusterJob& job, int sign) {
  if (rules_.fair_share.weight != 0) usage_.change_rate(*job.identity, state_.now(), sign * job.held_cores);
}

void SitePriority::describe(const ClusterJob& job, Obstacle& obstacle) {
  const Identity& identity = *job.identity;
  describe_priority(rules_.priority, job.demand.cores, job.estimate, state_.now() - job.queued, obstacle);
  if (identity.qos != nullptr) add_priority_term(obstacle, "qos", identity.qos->priority, 1);
  if (identity.partition != nullptr && identity.partition->priority != 0)
    add_priority_term(obstacle, "partition", identity.partition->priority, 1);
  add_priority_term(obstacle, "fair_share", fair_share(job), rules_.fair_share.weight);
  add_priority_term(obstacle, "staging_minutes", staging_minutes(job, state_.availability), rules_.staging_weight);
}

}  // namespace gridwright
