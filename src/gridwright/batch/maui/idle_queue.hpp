#pragma once

#include <deque>
#include <functional>
#include <span>
#include <vector>

#include <gridwright/batch/maui/follower_rules.hpp>

namespace gridwright::maui {

/// The waiting jobs: their order, and which eligible list each is on.
class IdleQueue {
 public:
  /// Where a job stands among all that wait.
  struct Place {
    Entry entry;
    std::size_t ahead = 0;
    JobId first = 0;  ///< The best of all.
  };

  IdleQueue(const Rules& rules, ClusterState& state, Priority& priority, Shapes& shapes)
      : rules_(rules), state_(state), priority_(priority), follower_rules_(rules, state, priority, shapes) {}

  /// The job joins at the next iteration.
  void add(JobId id) { arrivals_.push_back(priority_.admit(id)); }
  void remove(JobId id);

  /// Takes in the arrivals, and draws up the lists that need no ranking. Returns the arrivals.
  std::span<Entry* const> begin_iteration();
  void rank();
  void end_iteration();

  [[nodiscard]] bool leads(const Entry& entry) const { return followers_.leads(entry.id); }

  /// Call before a ranked job leaves its list, gets a reservation or counts towards a depth. Ranks the jobs that were
  /// hidden behind it, and returns them until the next call; they all go after it in `entries`.
  std::span<Entry* const> reveal_followers(Entry& leader);

  /// The same for the first jobs behind the leader whose turn is still to come, however far behind it they are.
  std::span<Entry* const> reveal_followers_to_come(const Entry& leader,
                                                   const std::function<bool(const Entry&)>& has_passed);

  /// In the order of the last ranking, without the jobs that follow another.
  [[nodiscard]] const std::vector<Entry*>& entries() const { return entries_; }

  /// The cores of the narrowest job that was eligible when the iteration began.
  [[nodiscard]] std::int32_t narrowest() const { return narrowest_; }

  /// By the priorities at some time. Call between iterations.
  Place place_of(JobId id, Time as_of);

 private:
  void sort_into_list(Entry& entry);
  void apply_idle_limits();
  void hide_followers();
  void unchain(Entry& leader, std::vector<Entry*>& followers);
  void reveal_overtakers(std::vector<Entry*>& ranked);
  std::span<Entry* const> rank_joined();
  void single_out(JobId id);

  const Rules& rules_;
  ClusterState& state_;
  Priority& priority_;
  FollowerRules follower_rules_;
  Followers followers_;
  bool has_limits_ = !state_.cluster.limits.empty();
  bool has_share_caps_ = rules_.has_share_caps();
  bool eligibility_drifts_ = eligibility_drifts(rules_, state_.cluster);

  std::deque<Entry> by_job_;
  std::vector<Entry> arrivals_;
  std::vector<Entry*> entries_;
  std::vector<Entry*> joined_;  ///< The latest arrivals or revealed jobs.
  std::int32_t narrowest_ = any_number;
};

}  // namespace gridwright::maui
