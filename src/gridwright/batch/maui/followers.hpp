#pragma once

#include <vector>

#include <gridwright/batch/maui/priority.hpp>

namespace gridwright::maui {

/// Finds the jobs that an iteration need not look at. A job follows a leader of the same shape that will always outrank
/// it, and that could start wherever it could. Of n jobs of one shape with random limits, about log n follow none.
class Followers {
 public:
  Followers(const Rules& rules, const ClusterState& state);

  /// Takes from `entries` those that can follow another, and chains them to their leaders.
  void hide(std::vector<Entry*>& entries) const;

 private:
  [[nodiscard]] bool may_take_part(const Entry& entry) const;
  [[nodiscard]] bool can_lead(const Entry& leader, const Entry& follower) const;

  const Rules& rules_;
  const ClusterState& state_;
  bool is_possible_;
  bool names_matter_;
  bool weighs_xfactor_;
};

}  // namespace gridwright::maui
