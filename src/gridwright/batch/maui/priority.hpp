#pragma once

#include <array>
#include <span>
#include <vector>

#include <gridwright/batch/cluster/cluster_state.hpp>
#include <gridwright/batch/cluster/windowed_usage.hpp>
#include <gridwright/model/cluster/maui_rules.hpp>

namespace gridwright::maui {

/// The settings that apply to one identity, with `[DEFAULT]` filled in and the flags of its credentials united.
struct Standing : CredentialRules {
  ByCredential<double> priorities;
  ByCredential<ShareTarget> shares;
  std::int32_t bucket = -1;  ///< Of reservations; -1 if its jobs get none.
  double drift_weight = 0;   ///< Priority for each point by which its shares of usage move.
  bool is_worked_out = false;

  Time shares_as_of = Time::dawn();
  double share_points = 0;
};

/// A job in the idle queue.
struct Entry {
  double priority = 0;  ///< Whole, as jobs are ranked by it.
  double exact = 0;
  std::uint32_t arrival;
  std::uint32_t oldest;  ///< No job that is hidden behind it has a lower `arrival`, and nor has it.
  JobId id;
  std::int32_t cores;
  std::uint32_t identity;
  Seconds limit;
  Seconds estimate;
  Time since;  ///< Its time in the queue counts from here.
  double fixed_points = 0;
  std::int32_t bypasses = 0;
  std::int32_t deferrals = 0;
  Time deferred_until = Time::dawn();

  /// Which eligible list it is on, if any.
  enum class List : std::uint8_t { soft, hard, over_limit, blocked, gone } list = List::soft;
  bool is_reserved = false;
};

inline constexpr auto outranks = [](const Entry* a, const Entry* b) {
  return a->priority > b->priority || (a->priority == b->priority && a->arrival < b->arrival);
};

/// Whether a job can become eligible by the mere passing of time, or by a change in the order.
bool eligibility_drifts(const Rules& rules, const Cluster& cluster);

/// Maui's priority: weighted and capped terms within weighted and capped components.
class Priority {
 public:
  static constexpr double highest = 1e9;

  Priority(const Rules& rules, const ClusterState& state, std::function<Time(Time)> iteration_from);

  /// Works out what does not change while the job waits.
  Entry admit(JobId id);

  [[nodiscard]] const Standing& standing(const Entry& entry) const { return standings_[entry.identity]; }

  /// From `time` on the job uses its nodes, or with a `sign` of -1 no longer does.
  void count(const ClusterJob& job, Time time, int sign);

  /// Sets the priority of each entry for the iteration at `now`.
  void update(std::span<Entry* const> entries, Time now);

  /// Whether starting the job would take a credential past a fair-share cap.
  [[nodiscard]] bool is_past_share_cap(const Entry& entry, Time now);

  /// For how long `first` is sure to stay ahead of `second` and its followers, unless a job comes, starts or ends.
  [[nodiscard]] Seconds lead_lasts(const Entry& first, const Entry& second, Time now) const;
  [[nodiscard]] bool has_service_caps() const { return has_service_caps_; }
  [[nodiscard]] Time next_window() const { return rules_.usage == Usage::off ? Time::never() : usage_.window_end(); }

  void describe(const Entry& entry, Time now, Obstacle& obstacle);

 private:
  struct Slopes {
    double least;
    double most;
  };

  [[nodiscard]] Standing standing_of(const Identity& identity) const;
  [[nodiscard]] double value_of(Term term, const Entry& entry, Time now) const;
  [[nodiscard]] Weight weight_of(Term term, const Entry& entry) const;
  [[nodiscard]] double points_of(Component component, const Entry& entry, Time now) const;
  [[nodiscard]] double share_value(Credential kind, const Entry& entry) const;
  [[nodiscard]] Seconds time_queued(const Entry& entry, Time now) const;
  [[nodiscard]] double xfactor(const Entry& entry, Seconds queued) const;
  [[nodiscard]] Slopes slopes_of(const Entry& entry) const;
  [[nodiscard]] bool uses(Term term) const { return rules_[term].weight != 0; }

  const Rules& rules_;
  const ClusterState& state_;
  WindowedUsage usage_;
  std::vector<Standing> standings_;
  std::vector<std::array<double, 2>> running_by_user_;             ///< Cores and jobs.
  std::array<std::vector<Term>, component_names.size()> weighed_;  ///< The terms that can have a weight.
  std::vector<Component> varying_;                                 ///< Besides service and fair share.
  bool has_service_caps_;
};

}  // namespace gridwright::maui
