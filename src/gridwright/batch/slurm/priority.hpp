#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <vector>

#include <gridwright/batch/cluster/cluster_state.hpp>
#include <gridwright/batch/slurm/fair_share.hpp>

namespace gridwright::slurm {

/// A timer that goes off at regular times. The seed decides where they fall.
class Timer {
 public:
  Timer(Seconds period, std::uint64_t seed, std::string_view name);

  [[nodiscard]] Time first_from(Time time) const { return time_of(std::ceil((time - phase_) / period_)); }
  [[nodiscard]] Time last_until(Time time) const { return time_of(std::floor((time - phase_) / period_)); }
  [[nodiscard]] Time first_after(Time time) const { return last_until(time) + period_; }

 private:
  [[nodiscard]] Time time_of(double tick) const { return phase_ + tick * period_; }

  Seconds period_;
  Time phase_;
};

/// What follows from a job's credentials under Slurm.
struct Standing {
  std::uint32_t association = 0;
  NameId user = 0;
  std::uint32_t partition = 0;  ///< Jobs of no known partition have the number after the last.
  std::int32_t tier = 1;
  std::int32_t preemptors_above = 0;  ///< The longest chain of QoS that preempt one another down to its own.
  const QosRules* qos = nullptr;
  bool has_running_limits = false;
};

struct Line;
struct Twins;

/// A waiting job.
struct QueueEntry {
  JobId id;
  std::uint32_t arrival;
  std::uint32_t identity;
  std::uint32_t partition;
  std::int64_t precedence;  ///< Preemption, reservation and tier, which all count for more than priority.
  double priority;
  double fixed_points;
  Time since;
  Twins* twins;  ///< Null once the job has left the queue.
  Line* line;
};

inline bool outranks(const QueueEntry& a, const QueueEntry& b) {
  if (a.precedence != b.precedence) return a.precedence > b.precedence;
  return a.priority != b.priority ? a.priority > b.priority : a.arrival < b.arrival;
}

/// priority/basic and priority/multifactor.
class Priority {
 public:
  Priority(const Rules& rules, const ClusterState& state);

  /// Brings usage up to the last calculation. To be called before anything else at each instant.
  void catch_up();
  [[nodiscard]] Time last_calculation() const { return last_calculation_; }
  [[nodiscard]] Time next_calculation() const { return timer_.first_after(state_.now()); }

  /// Whether waiting jobs can change places.
  [[nodiscard]] bool drifts() const { return weights_.age != 0 || weights_.fair_share != 0; }

  QueueEntry admit(JobId id);
  void update(QueueEntry& entry);
  void describe(const QueueEntry& entry, Obstacle& obstacle);

  void running(JobId id);
  void stopped(JobId id);

  [[nodiscard]] const Standing& standing(const ClusterJob& job) const { return standings_[job.identity->index]; }
  [[nodiscard]] const Standing& standing(const QueueEntry& entry) const { return standings_[entry.identity]; }

 private:
  /// What the priority of a partition's jobs is relative to.
  struct Totals {
    double cores = 0;
    double nodes = 0;
    double gpus = 0;
    double memory = 0;
  };

  struct Charge {
    Time since;
    double rate = 0;
  };

  [[nodiscard]] Standing standing_of(const Identity& identity) const;
  [[nodiscard]] std::array<double, 5> fixed_factors(const ClusterJob& job) const;
  [[nodiscard]] std::array<double, 5> fixed_weights() const;
  [[nodiscard]] double size_factor(const ClusterJob& job) const;
  [[nodiscard]] double age_factor(const QueueEntry& entry) const;
  [[nodiscard]] Time last_reset(Time time) const;

  const Rules& rules_;
  const PriorityRules& weights_;
  const ClusterState& state_;
  Timer timer_;
  FairShare fair_share_;
  Time last_calculation_ = unknown<Time>;

  std::vector<Totals> totals_;  ///< By partition, and then of the cluster.
  std::vector<std::int32_t> preemptors_above_;
  double highest_association_ = 0;
  double highest_partition_ = 0;
  double highest_qos_ = 0;
  std::vector<Standing> standings_;  ///< By identity.
  std::vector<Charge> charges_;      ///< By job.
};

}  // namespace gridwright::slurm
