#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/core.h>

#include <gridwright/batch/maui/backfill_windows.hpp>
#include <gridwright/batch/maui/maui_policy.hpp>
#include <gridwright/batch/maui/node_allocation.hpp>
#include <gridwright/core/units.hpp>

namespace gridwright::maui {
namespace {

using List = Entry::List;

bool outranks(const Entry& a, const Entry& b) {
  return a.priority > b.priority || (a.priority == b.priority && a.arrival < b.arrival);
}

/// The order changes little between iterations, which insertion makes use of.
void sort_by_rank(std::vector<Entry>& entries) {
  std::ptrdiff_t moves_left = 16 * std::ssize(entries);
  for (auto next = entries.begin(); next != entries.end(); ++next) {
    if (next == entries.begin() || !outranks(*next, next[-1])) continue;
    const auto place = std::upper_bound(entries.begin(), next, *next, outranks);
    if ((moves_left -= next - place) < 0) return std::sort(entries.begin(), entries.end(), outranks);
    const Entry moved = *next;
    std::copy_backward(place, next, next + 1);
    *place = moved;
  }
}

class Scheduler final : public ClusterPolicy {
 public:
  Scheduler(std::shared_ptr<const Rules> rules, ClusterState& state, Dispatcher& dispatcher)
      : owned_rules_(std::move(rules)),
        rules_(*owned_rules_),
        state_(state),
        dispatcher_(dispatcher),
        priority_(rules_, state, [this](Time time) { return iteration_from(time); }),
        windows_(rules_, state) {
    state.search.set_order(allocation_order(rules_, state.cluster));
    for (const auto& by_name : rules_.credentials.items) {
      for (const auto& [name, credential] : by_name) {
        may_preempt_ |= credential.is_preemptor;
        reserves_beyond_depth_ |= credential.always_reserves;
        has_share_caps_ |= credential.share.kind >= ShareTarget::Kind::absolute_cap;
      }
    }
    eligibility_drifts_ = has_share_caps_ || rules_.blocks_negative_priority || has_idle_limits_ ||
                          std::ranges::any_of(state.cluster.limits, falls_with_time, &LimitRule::measure);
  }

  void queued(JobId id) override {
    if (!is_known(first_iteration_)) first_iteration_ = state_.now() + (rules_.begins_late ? rules_.poll_interval : 0);
    runs_.resize(state_.jobs.all().size());
    arrivals_.push_back(priority_.admit(id));
    notice_change();
  }

  void withdrawn(JobId id) override {
    for (std::vector<Entry>* list : {&entries_, &arrivals_})
      std::erase_if(*list, [id](const Entry& entry) { return entry.id == id; });
    state_.availability.clear_plans();
    notice_change();
  }

  void running(JobId id) override { priority_.count(state_.jobs[id], state_.now(), 1); }

  void stopped(JobId id) override {
    // An iteration charges the jobs that are still running, so a job's last interval is never charged.
    priority_.count(state_.jobs[id], std::max(last_iteration_, iteration_from(state_.now()) - rules_.poll_interval),
                    -1);
    notice_change();
  }

  void disturbed() override { notice_change(); }
  void nodes_opened() override { notice_change(); }

  void wake() override {
    const Time now = state_.now();
    const std::size_t starts_before = starts_;
    entries_.insert(entries_.end(), arrivals_.begin(), arrivals_.end());
    arrivals_.clear();
    state_.availability.clear_plans();
    for (Entry& entry : entries_) {
      if (entry.list == List::over_limit && !rules_.always_accrues) entry.since = now - rules_.poll_interval;
    }
    last_iteration_ = now;
    dispatcher_.resume_suspended();
    sort_into_lists();
    decisive_ = 0;
    if (something_may_happen() || !rules_.skips_quiet_iterations) {
      rank();
      start_or_reserve();
      backfill();
    }
    std::erase_if(entries_, [](const Entry& entry) { return entry.list == List::gone; });
    dispatcher_.wake_at(last_change_ > now ? last_change_ : next_useful_iteration(starts_ != starts_before));
  }

  Obstacle obstacle(JobId id) override {
    std::vector<Entry> ranked = entries_;
    ranked.insert(ranked.end(), arrivals_.begin(), arrivals_.end());
    const Time as_of = std::max(last_iteration_, state_.jobs[id].queued);
    priority_.update(ranked, as_of);
    std::ranges::sort(ranked, outranks);
    const auto self = std::ranges::find(ranked, id, &Entry::id);
    Obstacle found = cause_of_wait(*self, ranked);
    found.ahead = self - ranked.begin();
    priority_.describe(*self, as_of, found);
    return found;
  }

  [[nodiscard]] Datum figures() const override {
    return Datum().set("backfilled", backfilled_).set("deferrals", deferrals_);
  }

 private:
  /// What is remembered of a running job, for preemption.
  struct Run {
    double priority = 0;
    bool is_preemptee = false;
    bool is_preemptor = false;
  };

  /// The first iteration at or after a time.
  [[nodiscard]] Time iteration_from(Time time) const {
    return first_iteration_ +
           std::max(std::ceil((time - first_iteration_) / rules_.poll_interval), 0.0) * rules_.poll_interval;
  }

  [[nodiscard]] Time next_iteration(Time time) const {
    const Time next = iteration_from(std::max(time, last_iteration_ + rules_.poll_interval / 2));
    return next < time ? iteration_from(time + rules_.poll_interval / 2) : next;
  }

  void notice_change() {
    if (!is_known(first_iteration_)) return;
    last_change_ = next_iteration(state_.now());
    dispatcher_.wake_at(last_change_);
  }

  /// The lists that need no ranking to be drawn up.
  void sort_into_lists() {
    const Time now = state_.now();
    narrowest_ = any_number;
    for (Entry& entry : entries_) {
      entry.list = List::soft;
      entry.is_reserved &= rules_.reserving == Reserving::highest;
      if (entry.deferred_until > now || (has_share_caps_ && priority_.is_past_share_cap(entry, now))) {
        entry.list = List::blocked;
      } else if (has_limits_ && state_.limit_on(entry.id, Level::soft) != nullptr) {
        entry.list = state_.limit_on(entry.id, Level::hard) != nullptr ? List::over_limit : List::hard;
      }
      if (entry.list <= List::hard) narrowest_ = std::min(narrowest_, entry.cores);
      if (state_.jobs[entry.id].demand.groups.size() > 1 && !rules_.allows_groups)
        end_as_held(entry, "task_groups_not_enabled");
    }
  }

  [[nodiscard]] bool something_may_happen() const {
    const Availability& availability = state_.availability;
    return narrowest_ <= availability.free_cores() ||
           (narrowest_ < any_number && (may_preempt_ || has_idle_limits_ || !availability.all_are_usable() ||
                                        rules_.reserving == Reserving::highest));
  }

  void rank() {
    const Time now = state_.now();
    priority_.update(entries_, now);
    sort_by_rank(entries_);
    if (!eligibility_drifts_) return;
    // Idle limits are counted in order of priority, so a credential keeps its best jobs.
    state_.throttles.reset(Stage::idle);
    for (Entry& entry : entries_) {
      const ClusterJob& job = state_.jobs[entry.id];
      if (entry.list > List::hard) continue;
      if (rules_.blocks_negative_priority && entry.priority < 0) {
        entry.list = List::blocked;
      } else if (state_.throttles.passed_by(job, Stage::idle, Level::hard, now) != nullptr) {
        entry.list = List::over_limit;
      } else {
        if (state_.throttles.passed_by(job, Stage::idle, Level::soft, now) != nullptr) entry.list = List::hard;
        state_.throttles.count(job, Stage::idle);
      }
    }
  }

  /// The priority pass. The first job that neither starts nor gets a reservation ends the starts.
  void start_or_reserve() {
    depth_left_.clear();
    const bool reserves = rules_.reserving != Reserving::never && rules_.backfill != Backfill::none &&
                          rules_.backfill != Backfill::preempt;
    for (const ReservationBucket& bucket : rules_.buckets) depth_left_.push_back(reserves ? bucket.depth : 0);
    if (rules_.reserving == Reserving::highest) renew_kept_reservations();

    bool may_start = true;
    for (Entry& entry : entries_) {
      if (entry.list == List::gone) continue;
      if (rules_.skips_quiet_iterations && !something_may_happen()) return;
      ++decisive_;
      if (entry.list != List::soft || entry.is_reserved ||
          (has_limits_ && state_.limit_on(entry.id, Level::soft) != nullptr))
        continue;
      if (may_start && (state_.place_now(entry.id, Level::soft) || preempt_for(entry))) {
        start(entry);
      } else if (!state_.only_limits_forbid(entry.id) && !reserve(entry)) {
        may_start = false;
        if (!reserves_beyond_depth_ && std::ranges::count(depth_left_, 0) == std::ssize(depth_left_)) return;
      }
    }
  }

  /// Under RESERVATIONPOLICY HIGHEST a job keeps its reservation until it starts, whatever its rank.
  void renew_kept_reservations() {
    for (Entry& entry : entries_) {
      if (!std::exchange(entry.is_reserved, false) || entry.list != List::soft) continue;
      if (state_.place_now(entry.id, Level::soft)) {
        start(entry);
      } else {
        reserve(entry);
      }
    }
  }

  /// False if the job is left blocking the queue.
  bool reserve(Entry& entry) {
    const Standing& standing = priority_.standing(entry);
    const bool has_depth = standing.bucket >= 0 && depth_left_[standing.bucket] > 0;
    const bool may_reserve = (has_depth || standing.always_reserves) && !standing.never_reserves;
    if (!may_reserve && state_.availability.all_are_usable()) return false;
    const std::optional<HoldId> plan = state_.plan_earliest(entry.id);
    if (!plan) {
      defer(entry);
      return true;
    }
    if (!may_reserve) state_.availability.unplan(*plan);
    if (may_reserve && has_depth) --depth_left_[standing.bucket];
    return entry.is_reserved = may_reserve;
  }

  void defer(Entry& entry) {
    entry.list = List::blocked;
    if (rules_.defer_time == 0) return;
    ++deferrals_;
    entry.deferred_until = state_.now() + rules_.defer_time;
    if (++entry.deferrals > rules_.defer_count && rules_.defer_count > 0) end_as_held(entry, "deferred_too_often");
  }

  void end_as_held(Entry& entry, std::string_view reason) {
    entry.list = List::gone;
    dispatcher_.hold(entry.id, reason);
  }

  bool preempt_for(const Entry& entry) {
    if (!priority_.standing(entry).is_preemptor && rules_.backfill != Backfill::preempt) return false;
    std::vector<JobId> candidates;
    for (const Availability::End& end : state_.availability.run_ends()) {
      const JobId other = state_.availability[end.hold].job;
      // Two preemptors could otherwise take turns for ever.
      if (runs_[other].is_preemptee && !runs_[other].is_preemptor && runs_[other].priority <= entry.priority)
        candidates.push_back(other);
    }
    std::ranges::sort(candidates, {}, [this](JobId other) {
      return std::pair(runs_[other].priority / state_.jobs[other].held_cores, ~state_.jobs[other].arrival);
    });
    const std::vector<JobId> victims = state_.victims_for(entry.id, candidates, Level::soft);
    for (const JobId victim : victims) dispatcher_.preempt(victim, rules_.preemption);
    return !victims.empty();
  }

  void start(Entry& entry) {
    const Standing& standing = priority_.standing(entry);
    runs_[entry.id] = {entry.priority, standing.is_preemptee && rules_.backfill != Backfill::preempt,
                       standing.is_preemptor};
    entry.list = List::gone;
    ++starts_;
    dispatcher_.start(entry.id);
  }

  void backfill() {
    if (rules_.backfill == Backfill::none) return;
    const auto start_out_of_turn = [this](Entry& entry) {
      start(entry);
      ++backfilled_;
      runs_[entry.id].is_preemptee |= rules_.backfill == Backfill::preempt;
      for (Entry* passed = entries_.data(); rules_[Term::bypass].weight != 0 && passed != &entry; ++passed)
        ++passed->bypasses;
    };
    for (const auto& [list, level] : {std::pair(List::soft, Level::soft), std::pair(List::hard, Level::hard)}) {
      candidates_.clear();
      for (Entry& entry : entries_) {
        if (entry.cores > state_.availability.free_cores() || entry.list > list || entry.is_reserved) continue;
        if (!priority_.standing(entry).never_backfills) candidates_.push_back(&entry);
      }
      if (!candidates_.empty()) windows_.fill(candidates_, level, start_out_of_turn);
      if (!has_limits_) return;
    }
  }

  /// For how long iterations go on while nothing runs and nothing changes.
  [[nodiscard]] Seconds patience() const {
    const Seconds until_held = (rules_.defer_count + 2) * (rules_.defer_time + rules_.poll_interval);
    const bool time_may_unblock = has_share_caps_ || rules_.blocks_negative_priority;
    return std::min(until_held, 365 * day) + (time_may_unblock ? 90 * day : 0);
  }

  /// Until a job comes or ends, only a change in the order, in eligibility or in deferrals can start one.
  [[nodiscard]] Time next_useful_iteration(bool has_started_jobs) const {
    const Time now = state_.now();
    const bool is_idle = state_.availability.run_ends().empty();
    if (entries_.empty() || (is_idle && now > last_change_ + patience())) return Time::never();
    if (eligibility_drifts_ || !rules_.skips_quiet_iterations || (has_started_jobs && has_limits_))
      return next_iteration(now);

    Time next = Time::never();
    for (const Entry& entry : entries_) {
      if (entry.deferred_until > now) next = std::min(next, entry.deferred_until);
    }
    if (something_may_happen()) {
      if (has_started_jobs || rules_.backfill_depth > 0 || may_preempt_ || next < Time::never())
        return next_iteration(now);
      next = priority_.next_window();
      for (std::size_t rank = 1; rank < entries_.size() && decisive_ > 0; ++rank) {
        next = std::min(next, now + priority_.lead_lasts(entries_[std::min(rank, decisive_) - 1], entries_[rank], now));
      }
    }
    return next < Time::never() ? next_iteration(next) : next;
  }

  Obstacle cause_of_wait(const Entry& entry, const std::vector<Entry>& ranked) {
    const ClusterJob& job = state_.jobs[entry.id];
    if (entry.deferred_until > state_.now())
      return {"deferred", "it was deferred, as the nodes that were up could never hold it"};
    if (entry.list == List::blocked && priority_.is_past_share_cap(entry, last_iteration_))
      return {"limit", "it would have passed a fair-share cap"};
    if (rules_.blocks_negative_priority && entry.priority < 0) return {"priority", "its priority was negative"};
    Obstacle found = state_.obstacle_to(entry.id);
    const Throttle* idle = state_.throttles.passed_by(job, Stage::idle, Level::hard, state_.now());
    if (found.cause != "limit" && entry.list == List::over_limit && idle != nullptr) {
      return {"limit", fmt::format("{} is {}", state_.throttles.name_of(*idle), format_number(idle->rule->hard))};
    }
    if (!found.cause.empty()) return found;
    if (last_change_ > state_.now()) return {"poll", "it could have started, but the next iteration had not come"};
    found = {"queue_order", "nodes were free, but it was behind a job that did not fit, and was not backfilled"};
    if (ranked.front().id != entry.id) found.jobs = {state_.jobs[ranked.front().id].row};
    return found;
  }

  std::shared_ptr<const Rules> owned_rules_;
  const Rules& rules_;
  ClusterState& state_;
  Dispatcher& dispatcher_;
  Priority priority_;
  BackfillWindows windows_;

  bool has_limits_ = !state_.cluster.limits.empty();
  bool has_idle_limits_ = state_.throttles.has(Stage::idle);
  bool has_share_caps_ = false;
  bool eligibility_drifts_ = false;  ///< A job can become eligible by the mere passing of time.
  bool may_preempt_ = rules_.backfill == Backfill::preempt;
  bool reserves_beyond_depth_ = false;

  Time first_iteration_ = unknown<Time>;
  Time last_iteration_ = Time::dawn();
  Time last_change_ = Time::dawn();  ///< The iteration that sees it.

  std::vector<Entry> entries_;  ///< In the order of the last ranking.
  std::vector<Entry> arrivals_;
  std::vector<Run> runs_;
  std::int32_t narrowest_ = any_number;  ///< Of the eligible jobs when the iteration began.
  std::size_t decisive_ = 0;             ///< How many entries the priority pass looked at.
  std::vector<std::int32_t> depth_left_;
  std::vector<Entry*> candidates_;

  std::size_t starts_ = 0;
  std::size_t backfilled_ = 0;
  std::size_t deferrals_ = 0;
};

}  // namespace
}  // namespace gridwright::maui

namespace gridwright {

PolicyFactory maui_policy(maui::Rules rules) {
  return [shared = std::make_shared<const maui::Rules>(std::move(rules))](ClusterState& state, Dispatcher& dispatcher) {
    return std::make_unique<maui::Scheduler>(shared, state, dispatcher);
  };
}

}  // namespace gridwright
