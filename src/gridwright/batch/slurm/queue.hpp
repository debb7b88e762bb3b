#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include <gridwright/batch/cluster/cluster_policy.hpp>
#include <gridwright/batch/slurm/openings.hpp>
#include <gridwright/batch/slurm/priority.hpp>

namespace gridwright::slurm {

/// Waiting jobs that ask for the same, so that what a cycle finds out about one holds for all.
struct Shape {
  using Key = std::pair<const Eligible*, std::array<double, 12>>;

  Key key;
  std::size_t jobs = 0;
  Need need;

  std::uint64_t cycle = 0;  ///< The one that the rest is about.
  bool may_fit = true;
  std::uint64_t fitted_at = 0;  ///< The revision of the plan at which `witness` was free.
  Placement witness;
  Time not_before;
};

/// The waiting jobs in Slurm's order.
class Queue {
 public:
  Queue(const Rules& rules, ClusterState& state, Dispatcher& dispatcher, Priority& priority);

  void add(JobId id);
  void withdraw(JobId id);

  /// Takes in arrivals and the latest priorities, and drops the jobs that have started. Entries stay where they are
  /// until the next call.
  std::span<QueueEntry> ranked();

  [[nodiscard]] bool empty() const { return waiting_ == 0; }
  [[nodiscard]] const std::vector<std::size_t>& waiting_by_partition() const { return by_partition_; }

  /// Whether a job that cannot start may keep others from the nodes.
  [[nodiscard]] bool may_reserve(const QueueEntry& entry) const;

  [[nodiscard]] bool is_preemptor(const ClusterJob& job) const;

  /// The running jobs that must go for this one to start, on the placement that this leaves in it. None if it cannot.
  std::vector<JobId> victims_for(JobId id);

  /// Starts a job on its placement.
  void start(QueueEntry& entry, std::span<const JobId> victims = {});

 private:
  [[nodiscard]] Shape::Key shape_of(const ClusterJob& job) const;
  [[nodiscard]] std::optional<Preemption> preemption_of(const ClusterJob& victim) const;
  [[nodiscard]] bool may_preempt(const ClusterJob& job, const ClusterJob& victim) const;
  void remove(QueueEntry& entry);

  const Rules& rules_;
  ClusterState& state_;
  Dispatcher& dispatcher_;
  Priority& priority_;

  std::vector<QueueEntry> entries_;
  std::size_t head_ = 0;  ///< Most jobs leave near the front, so gaps are closed towards the back.
  std::size_t gaps_until_ = 0;
  std::vector<QueueEntry> arrivals_;
  Time ranked_at_ = Time::dawn();
  std::size_t waiting_ = 0;
  std::vector<std::size_t> by_partition_;
  std::int32_t lowest_tier_ = any_number;
  std::map<Shape::Key, Shape> shapes_;
};

}  // namespace gridwright::slurm
