#pragma once

#include <cstdint>
#include <vector>

#include <gridwright/batch/cluster/misfits.hpp>
#include <gridwright/batch/slurm/plan.hpp>
#include <gridwright/batch/slurm/queue.hpp>

namespace gridwright::slurm {

/// sched/backfill. All that a cycle leaves behind is the jobs that it starts, so it plans only as far as that matters:
/// up to the last job that could still start, and only the jobs that could begin before that one, or one that must
/// be planned for its sake, would end.
class BackfillCycle {
 public:
  BackfillCycle(const Rules& rules, ClusterState& state, const Priority& priority, Queue& queue, Releases& releases,
                Shapes& shapes);

  /// Returns how many jobs it started.
  std::size_t run();

  /// Something other than the queue has changed since the last cycle.
  void machine_changed() { last_question_.clear(); }

  /// Whether any waiting job could start if it came first.
  bool any_could_start();

  /// Whether a cycle would get as far as this job.
  bool reaches(JobId id);

 private:
  /// A job that could not start, and may reserve.
  struct Blocked {
    const QueueEntry* entry;  ///< Null once it has been planned.
    Time clear_until;         ///< Neither it nor any before it is still to be planned before this.
  };

  struct Hopeful {
    Seconds length;
    std::size_t position;
  };

  void begin();
  void choose_jobs();
  bool repeats_last_cycle();
  bool is_within_depths(const QueueEntry& entry);
  [[nodiscard]] Twins& twins_of(const QueueEntry& entry) const;
  bool has_nodes(const QueueEntry& entry);
  bool fits(const QueueEntry& entry);
  bool try_to_start(QueueEntry& entry);
  void plan_before(std::size_t index, Time before);
  void clear_the_way(std::size_t index, Time until);
  Time earliest(const QueueEntry& entry, Time before);
  void reserve(const QueueEntry& entry, Time start);

  const BackfillRules& rules_;
  ClusterState& state_;
  const Priority& priority_;
  Queue& queue_;
  Releases& releases_;
  Plan plan_;
  Misfits misfits_;

  std::uint64_t cycle_ = 0;
  std::uint64_t revision_ = 0;  ///< Rises whenever what is free now may have shrunk.
  std::vector<QueueEntry*> tested_;
  std::vector<std::size_t> hopefuls_;  ///< Positions in `tested_` of jobs that may yet start.
  std::vector<Hopeful> by_length_;     ///< The same, the longest last.
  std::vector<Blocked> blocked_;
  std::vector<std::size_t> question_;
  std::vector<std::size_t> last_question_;

  // How many jobs have been tested.
  std::vector<std::int32_t> by_user_;
  std::vector<std::int32_t> by_partition_;
  std::vector<std::int32_t> by_association_;
  std::vector<std::int32_t> by_user_and_partition_;
};

}  // namespace gridwright::slurm
