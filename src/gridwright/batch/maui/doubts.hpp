#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include <gridwright/batch/maui/idle_queue.hpp>

namespace gridwright::maui {

/// The leaders that one walk through the queue has passed over for a limit, where their followers might fare better:
/// they would be offered other nodes, or a preemption has made room meanwhile. The followers stay hidden for as long as
/// a job of that shape would be passed over whatever its length.
///
/// `could_act(entry)` tells whether a job would not be passed over if its turn were now, and `has_passed(entry)`
/// whether its turn is over. `take_in(entry)` is called for each job that is revealed in time for its turn.
template <class CouldAct, class HasPassed, class TakeIn>
class Doubts {
 public:
  Doubts(ClusterState& state, IdleQueue& queue, Seconds longest, CouldAct could_act, HasPassed has_passed,
         TakeIn take_in)
      : state_(state),
        queue_(queue),
        longest_(longest),
        could_act_(could_act),
        has_passed_(has_passed),
        take_in_(take_in) {}

  void add(Entry& leader) {
    if (queue_.leads(leader) && !settle(leader)) leaders_.push_back(&leader);
  }

  /// Call after each start and each reservation.
  void review() {
    std::erase_if(leaders_, [this](Entry* leader) { return settle(*leader); });
  }

 private:
  bool settle(Entry& leader) {
    if (!could_act_at_some_length(leader)) return false;
    for (std::vector<Entry*> passed{&leader}; !passed.empty();) {
      const Entry& last = *passed.back();
      passed.pop_back();
      for (Entry* follower : queue_.reveal_followers_to_come(last, has_passed_))
        has_passed_(*follower) ? passed.push_back(follower) : take_in_(*follower);
    }
    return true;
  }

  /// Reservations of the cluster aside, a job's length matters only by which plans it reaches.
  bool could_act_at_some_length(Entry& leader) {
    if (state_.limit_on(leader.id, Level::hard) != nullptr) return false;
    if (!state_.closures.empty() || could_act_(leader)) return true;
    Seconds& estimate = state_.jobs[leader.id].estimate;
    const bool could = std::ranges::any_of(state_.availability.plan_ends(), [&](const Availability::End& plan) {
      const Seconds until_plan = state_.availability[plan.hold].span.start - state_.now();
      estimate = until_plan + 1e-4;
      return estimate > leader.estimate && until_plan < longest_ && could_act_(leader);
    });
    estimate = leader.estimate;
    return could;
  }

  ClusterState& state_;
  IdleQueue& queue_;
  Seconds longest_;  ///< Of the jobs that the walk takes in.
  CouldAct could_act_;
  HasPassed has_passed_;
  TakeIn take_in_;
  std::vector<Entry*> leaders_;
};

}  // namespace gridwright::maui
