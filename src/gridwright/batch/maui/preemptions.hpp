#pragma once

#include <vector>

#include <gridwright/batch/cluster/cluster_policy.hpp>
#include <gridwright/batch/maui/priority.hpp>

namespace gridwright::maui {

/// Decides which running jobs make way for a preemptor.
class Preemptions {
 public:
  Preemptions(const Rules& rules, ClusterState& state, Dispatcher& dispatcher)
      : rules_(rules), state_(state), dispatcher_(dispatcher) {}

  void note_start(const Entry& entry, const Standing& standing, bool is_backfilled);

  [[nodiscard]] bool is_preemptor(const Standing& standing) const {
    return standing.is_preemptor || rules_.backfill == Backfill::preempt;
  }

  /// Stops the jobs that must go for this one to start, and leaves its `placement`. False if it cannot be done.
  bool make_room_for(const Entry& entry, const Standing& standing);

 private:
  struct Run {
    double priority = 0;
    bool may_be_stopped = false;
  };

  const Rules& rules_;
  ClusterState& state_;
  Dispatcher& dispatcher_;
  std::vector<Run> runs_;  ///< By job.
};

}  // namespace gridwright::maui
