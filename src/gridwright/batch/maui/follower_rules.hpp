#pragma once

#include <optional>

#include <gridwright/batch/cluster/followers.hpp>
#include <gridwright/batch/maui/priority.hpp>

namespace gridwright::maui {

/// Which job may follow which under a Maui configuration.
class FollowerRules {
 public:
  FollowerRules(const Rules& rules, const ClusterState& state, const Priority& priority, Shapes& shapes);

  [[nodiscard]] bool allow_any() const { return allow_any_; }

  /// Nothing for a job that can neither lead nor follow.
  [[nodiscard]] std::optional<Followers::Candidate> candidate(const Entry& entry, std::size_t rank) const;

  /// Both must have just been ranked.
  [[nodiscard]] bool can_lead(const Entry& leader, const Entry& follower) const;

  /// Priorities are held within bounds, where a lead counts for nothing and the older job wins.
  [[nodiscard]] static bool may_be_overtaken(const Entry& leader) {
    return leader.oldest < leader.arrival && is_at_bound(leader);
  }

  /// Brings a hidden job up to date with what limits have done to its leader.
  void catch_up(Entry& follower, const Entry& leader) const;

 private:
  [[nodiscard]] static bool is_at_bound(const Entry& entry) {
    return entry.priority == 1 || entry.priority == Priority::highest;
  }
  [[nodiscard]] bool lags(const Entry& entry) const;

  const Rules& rules_;
  const ClusterState& state_;
  Shapes& shapes_;
  bool allow_any_;
  bool names_matter_;
  bool limit_matters_;
  bool weighs_xfactor_;
  bool waits_restart_;
  bool leads_last_;  ///< A job never gains on a shorter one of its kind.
};

}  // namespace gridwright::maui
