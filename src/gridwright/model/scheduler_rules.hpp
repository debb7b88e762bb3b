#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <string>

#include <gridwright/core/time.hpp>
#include <gridwright/model/cluster/credentials.hpp>

namespace gridwright {

/// The weights of a job's priority, a sum of five terms. The highest goes first, and equals in order of arrival.
struct PriorityWeights {
  double queue_minutes = 1;
  double xfactor = 0;  ///< (wait + estimate) / estimate, with the estimate taken as at least 1 s.
  double cores = 0;
  double limit_hours = 0;
  double core_hours = 0;

  [[nodiscard]] bool is_arrival_order() const {
    return queue_minutes >= 0 && xfactor == 0 && cores == 0 && limit_hours == 0 && core_hours == 0;
  }

  /// 3600 times the priority, which keeps whole weights and seconds exact, and so keeps ties.
  [[nodiscard]] double score(double job_cores, Seconds estimate, Seconds wait) const {
    const Seconds length = std::max(estimate, 1.0);
    return hour * cores * job_cores + (limit_hours + core_hours * job_cores) * estimate +
           minute * queue_minutes * wait + hour * xfactor * ((wait + length) / length);
  }

  /// How fast `score` grows with the wait.
  [[nodiscard]] double slope(Seconds estimate) const {
    return minute * queue_minutes + hour * xfactor / std::max(estimate, 1.0);
  }
};

enum class BatchPolicy : std::uint8_t { easy, fcfs, conservative };
enum class BackfillOrder : std::uint8_t { queue, shortest };

/// When the scheduler acts: after each arrival and completion, or once when all of an instant's are in.
enum class Passes : std::uint8_t { event, instant };

enum class Preemption : std::uint8_t { requeue, suspend, checkpoint, cancel };

/// What the scheduler is told of a job's length.
enum class Estimates : std::uint8_t { given, exact, predicted };

/// Which of the nodes that could take a job are offered first.
enum class NodeChoice : std::uint8_t { first, last, resume, fastest, smallest, emptiest, fullest, data };

/// How past usage is remembered: in `depth` windows with the current one, each counting `decay` times the next.
struct UsageWindows {
  Seconds length = day;
  std::int32_t depth = 7;
  double decay = 1;
};

/// A term of the priority: a credential's target less its share of past usage, both in percent.
struct FairShareRules {
  double weight = 0;
  Credential by = Credential::user;
  UsageWindows windows;
  std::map<std::string, double> targets;
};

/// How a space-shared site orders and starts its jobs.
struct SchedulerRules {
  BatchPolicy policy = BatchPolicy::easy;
  std::int32_t reservation_depth = 1;
  BackfillOrder backfill_order = BackfillOrder::queue;
  Passes passes = Passes::event;
  PriorityWeights priority;
  Estimates estimates = Estimates::given;
  Seconds overrun = 0;  ///< How long a job may run past its limit.

  // On nodes only.
  NodeChoice node_choice = NodeChoice::first;
  Preemption preemption = Preemption::requeue;
  FairShareRules fair_share;
  double staging_weight = 0;  ///< Priority for each minute that a job would spend staging.
};

}  // namespace gridwright
