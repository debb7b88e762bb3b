#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include <gridwright/batch/cluster/followers.hpp>
#include <gridwright/batch/cluster/jobs_by_shape.hpp>
#include <gridwright/batch/cluster/site_priority.hpp>
#include <gridwright/batch/pool_policy.hpp>

namespace gridwright {

/// Hides followers from the queue of FCFS or EASY on nodes. The queue finds jobs by their cores alone, so without this
/// each pass would try every job that lacks only memory, or that a limit holds back.
template <class Queue>
class QueuePruning {
 public:
  QueuePruning(const SchedulerRules& rules, const ClusterState& state, Shapes& shapes, Queue& queue)
      : rules_(rules), state_(state), shapes_(shapes), queue_(queue) {}

  void pushed(JobId id) {
    if (!is_possible_) return;
    orders_.resize(state_.jobs.all().size());
    orders_[id] = pushes_++;
    in_sight_.add(id);
  }

  /// Jobs in sight were looked at, and did not start.
  void passed_over(std::size_t jobs = 1) { followers_.note_work(jobs); }

  /// Call between passes.
  void hide_followers(bool bonuses_are_fresh) {
    if constexpr (can_hide) {
      const std::size_t in_sight = queue_.size() - followers_.hidden();
      if (bonuses_are_fresh) followers_.note_work(in_sight);
      if (!is_possible_ || !followers_.is_worth_looking(in_sight)) return;
      // Only just after they were worked out do jobs of one identity have the same bonus.
      if (rules_.fair_share.weight != 0 && !bonuses_are_fresh) return;
      std::vector<Followers::Candidate> candidates = list_candidates();
      followers_.hide(candidates, in_sight,
                      [this](JobId leader, JobId follower) { return can_lead(leader, follower); });
      for (const Followers::Candidate& job : candidates) {
        if (!followers_.is_hidden(job.id)) continue;
        queue_.hide(ticket(job.id));
        in_sight_.remove(job.id);
      }
    }
  }

  /// Null if the rules let no job be hidden.
  [[nodiscard]] JobsByShape* in_sight() { return is_possible_ ? &in_sight_ : nullptr; }

  [[nodiscard]] bool leads(JobId id) const { return followers_.leads(id); }

  /// Call when a job starts, is planned, or is passed over for a reason that need not hold for its followers.
  void reveal_followers(JobId leader) {
    if constexpr (can_hide) {
      followers_.release(leader, [&](JobId id) {
        inherit_bonus(leader, id);
        queue_.show(ticket(id));
        in_sight_.add(id);
      });
    }
  }

  /// Brings a job into sight, with no followers.
  void single_out(JobId id) {
    for (const JobId leader : followers_.chain_to(id)) reveal_followers(leader);
  }

  std::size_t count_ahead(JobId id) {
    followers_.watch(id);
    if (followers_.is_hidden(id)) single_out(id);
    const auto is_ahead = [&](JobId other) { return queue_.precedes(ticket(other), ticket(id), state_.now()); };
    std::vector<JobId> ahead;
    for (JobId other = 0; other < state_.jobs.all().size(); ++other) {
      if (is_in_sight(other) && is_ahead(other)) ahead.push_back(other);
    }
    std::size_t count = ahead.size();
    followers_.visit_behind(std::move(ahead), [&](JobId leader, JobId follower) {
      inherit_bonus(leader, follower);
      if (!is_ahead(follower)) return false;
      ++count;
      return true;
    });
    return count;
  }

 private:
  static constexpr bool can_hide = requires(Queue queue) { queue.hide(Ticket()); };

  /// Waiting must never lower a priority, and no preemption may make room for a job that was passed over.
  [[nodiscard]] bool is_possible() const {
    const Cluster& cluster = state_.cluster;
    const auto preemptors = std::ranges::count_if(cluster.qos, [](const Qos& qos) { return !qos.preempts.empty(); });
    return can_hide && rules_.policy != BatchPolicy::conservative && rules_.staging_weight == 0 &&
           rules_.priority.queue_minutes >= 0 && rules_.priority.xfactor >= 0 &&
           preemptors <= (cluster.limits.empty() ? 1 : 0);
  }

  [[nodiscard]] Ticket ticket(JobId id) const { return state_.jobs[id].ticket; }

  [[nodiscard]] bool is_in_sight(JobId id) const {
    return state_.jobs[id].status == ClusterJob::Status::waiting && !followers_.is_hidden(id);
  }

  std::vector<Followers::Candidate> list_candidates() {
    const PriorityWeights& weights = rules_.priority;
    std::vector<Followers::Candidate> candidates;
    for (const JobId id : in_sight_.select([](JobId /*shortest*/, std::size_t /*count*/) { return true; })) {
      const ClusterJob& job = state_.jobs[id];
      const ShapeId shape = shapes_.of(id);
      const bool length_helps = weights.limit_hours + weights.core_hours * job.demand.cores > 0;
      if (shape == shapeless) continue;
      candidates.push_back(
          {{shape, names_matter_ ? job.identity->index : 0, length_helps ? job.estimate : 0}, orders_[id], id});
    }
    return candidates;
  }

  [[nodiscard]] bool can_lead(JobId leader, JobId follower) const {
    const ClusterJob& first = state_.jobs[leader];
    const ClusterJob& second = state_.jobs[follower];
    return first.estimate <= second.estimate && first.wall_time() <= second.wall_time();
  }

  void inherit_bonus(JobId leader, JobId follower) {
    if constexpr (can_hide && !Queue::order_is_fixed) queue_.set_bonus(ticket(follower), queue_.bonus(ticket(leader)));
  }

  const SchedulerRules& rules_;
  const ClusterState& state_;
  Shapes& shapes_;
  Queue& queue_;
  bool is_possible_ = is_possible();
  bool names_matter_ =
      SitePriority::matters(rules_, state_.cluster) || !state_.cluster.limits.empty() || !state_.cluster.qos.empty();
  Followers followers_;
  JobsByShape in_sight_{state_, shapes_};
  std::vector<std::uint64_t> orders_;  ///< By job.
  std::uint64_t pushes_ = 0;
};

}  // namespace gridwright
