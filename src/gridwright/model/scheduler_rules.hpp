#pragma once

#include <algorithm>
#include <cstdint>

#include <gridwright/core/time.hpp>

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

/// What the scheduler is told of a job's length.
enum class Estimates : std::uint8_t { given, exact, predicted };

/// How a space-shared site orders and starts its jobs.
struct SchedulerRules {
  BatchPolicy policy = BatchPolicy::easy;
  std::int32_t reservation_depth = 1;
  BackfillOrder backfill_order = BackfillOrder::queue;
  Passes passes = Passes::event;
  PriorityWeights priority;
  Estimates estimates = Estimates::given;
  Seconds overrun = 0;  ///< How long a job may run past its limit.
};

}  // namespace gridwright
