#include <algorithm>

#include <gridwright/batch/cluster/cluster_state.hpp>

namespace gridwright {

bool ClusterState::place_now(JobId id, Level level, const NodeSet* within) {
  ClusterJob& job = jobs[id];
  return job.demand.cores <= availability.free_cores() && limit_on(id, level) == nullptr &&
         search.place(job, now(), now(), job.placement, within) && placement_keeps_limits(id, level);
}

bool ClusterState::placement_keeps_limits(JobId id, Level level) {
  ClusterJob& job = jobs[id];
  if (job.identity->throttles.empty()) return true;
  job.count_what_is_held();
  const bool is_within = limit_on(id, level) == nullptr;
  job.held_nodes = 0;
  return is_within;
}

bool ClusterState::only_limits_forbid(JobId id) {
  ClusterJob& job = jobs[id];
  return !job.identity->throttles.empty() && search.place(job, now(), now(), job.placement);
}

std::optional<HoldId> ClusterState::plan_earliest(JobId id, Time before) {
  ClusterJob& job = jobs[id];
  const Time start = search.earliest(job, now(), job.placement, before);
  if (start == Time::never()) return {};
  return availability.plan(id, job, job.placement, {start, start + job.estimate});
}

std::vector<JobId> ClusterState::victims_among(JobId id, Level level, std::span<const JobId> candidates) {
  ClusterJob& job = jobs[id];
  const auto could_help = [&](const Share& share) {
    if (share.tasks == 0) return !job.demand.licenses.empty();
    return std::ranges::any_of(job.demand.groups,
                               [&](const GroupDemand& group) { return group.eligible->nodes.contains(share.node); });
  };
  std::vector<JobId> lifted;
  bool fits = false;
  for (auto victim = candidates.begin(); victim != candidates.end() && !fits; ++victim) {
    if (std::ranges::none_of(jobs[*victim].placement, could_help)) continue;
    availability.lift(jobs[*victim].hold);
    lifted.push_back(*victim);
    fits = place_now(id, level);
  }

  // Spare those that the placement does not need, the most deserving first.
  std::vector<JobId> victims;
  for (auto victim = lifted.rbegin(); victim != lifted.rend(); ++victim) {
    availability.restore(jobs[*victim].hold);
    if (!fits || search.is_free(job, job.placement, now(), job.estimate)) continue;
    availability.lift(jobs[*victim].hold);
    victims.push_back(*victim);
  }
  for (const JobId victim : victims) availability.restore(jobs[victim].hold);
  return victims;
}

}  // namespace gridwright
