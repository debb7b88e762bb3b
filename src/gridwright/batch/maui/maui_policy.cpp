#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include <gridwright/batch/maui/backfill_windows.hpp>
#include <gridwright/batch/maui/doubts.hpp>
#include <gridwright/batch/maui/idle_queue.hpp>
#include <gridwright/batch/maui/iteration_clock.hpp>
#include <gridwright/batch/maui/maui_policy.hpp>
#include <gridwright/batch/maui/node_allocation.hpp>
#include <gridwright/batch/maui/preemptions.hpp>
#include <gridwright/core/units.hpp>

namespace gridwright::maui {
namespace {

using List = Entry::List;

/// Each FSTARGET, floor and ceiling, as a share of all use. The empty name stands for everyone else.
Datum share_targets(const Rules& rules) {
  Datum targets;
  for (const Credential kind : all_credentials) {
    for (const auto& [name, own] : rules.credentials[kind]) {
      if (rules.usage == Usage::off || own.share.kind == ShareTarget::Kind::none ||
          own.share.kind == ShareTarget::Kind::absolute_cap)
        continue;
      targets.push_back(
          Datum().set(to_string(kind), name == default_name ? "" : name).set("target", own.share.value / 100));
    }
  }
  return targets;
}

/// Maui's iteration.
class Scheduler final : public ClusterPolicy {
 public:
  Scheduler(std::shared_ptr<const Rules> rules, ClusterState& state, Dispatcher& dispatcher)
      : owned_rules_(std::move(rules)),
        rules_(*owned_rules_),
        state_(state),
        dispatcher_(dispatcher),
        clock_(rules_),
        priority_(rules_, state, [this](Time time) { return clock_.from(time); }),
        shapes_(state),
        queue_(rules_, state, priority_, shapes_),
        windows_(rules_, state, priority_, queue_, shapes_),
        preemptions_(rules_, state, dispatcher) {
    state.search.set_order(allocation_order(rules_, state.cluster));
  }

  void queued(JobId id) override {
    clock_.job_arrives(state_.now());
    queue_.add(id);
    notice_change();
  }

  void withdrawn(JobId id) override {
    queue_.remove(id);
    state_.availability.clear_plans();
    notice_change();
  }

  void running(JobId id) override { priority_.count(state_.jobs[id], state_.now(), 1); }

  void stopped(JobId id) override {
    // An iteration charges the jobs that are still running, so a job's last interval is never charged.
    priority_.count(state_.jobs[id], clock_.latest_by(state_.now()), -1);
    notice_change();
  }

  void disturbed() override { notice_change(); }
  void nodes_opened() override { notice_change(); }

  void wake() override {
    const Time now = state_.now();
    const std::size_t starts_before = starts_;
    state_.availability.clear_plans();
    clock_.iterates(now);
    dispatcher_.resume_suspended();
    for (Entry* arrival : queue_.begin_iteration()) {
      if (state_.jobs[arrival->id].demand.groups.size() > 1 && !rules_.allows_groups)
        end_as_held(*arrival, "task_groups_not_enabled");
    }
    decisive_ = 0;
    if (something_may_happen() || !rules_.skips_quiet_iterations) {
      queue_.rank();
      start_or_reserve();
      backfill();
    }
    queue_.end_iteration();
    dispatcher_.wake_at(last_change_ > now ? last_change_ : next_useful_iteration(starts_ != starts_before));
  }

  Obstacle obstacle(JobId id) override {
    const Time as_of = std::max(clock_.latest_by(state_.now()), state_.jobs[id].queued);
    const IdleQueue::Place place = queue_.place_of(id, as_of);
    Obstacle found = cause_of_wait(place.entry, place.first);
    found.ahead = place.ahead;
    priority_.describe(place.entry, as_of, found);
    return found;
  }

  [[nodiscard]] Datum figures() const override {
    Datum figures = Datum().set("backfilled", backfilled_).set("deferrals", deferrals_);
    const Datum targets = share_targets(rules_);
    return targets.is_null() ? figures : figures.set("share_targets", targets);
  }

 private:
  void notice_change() {
    if (!clock_.has_begun()) return;
    last_change_ = clock_.next_from(state_.now());
    dispatcher_.wake_at(last_change_);
  }

  [[nodiscard]] bool something_may_happen() const {
    const Availability& availability = state_.availability;
    return queue_.narrowest() <= availability.free_cores() ||
           (queue_.narrowest() < any_number && (may_preempt_ || has_idle_limits_ || !availability.all_are_usable() ||
                                                rules_.reserving == Reserving::highest));
  }

  /// The priority pass. The first job that neither starts nor gets a reservation ends the starts.
  void start_or_reserve() {
    depth_left_.clear();
    const bool reserves = rules_.reserving != Reserving::never && rules_.backfill != Backfill::none &&
                          rules_.backfill != Backfill::preempt;
    for (const ReservationBucket& bucket : rules_.buckets) depth_left_.push_back(reserves ? bucket.depth : 0);
    if (rules_.reserving == Reserving::highest) renew_kept_reservations();

    bool may_start = true;
    Entry* turn = nullptr;
    const auto could_act = [&](const Entry& entry) {
      if ((!may_start && !may_reserve(entry)) || state_.limit_on(entry.id, Level::soft) != nullptr) return false;
      return preemptions_.is_preemptor(priority_.standing(entry)) || !state_.only_limits_forbid(entry.id) ||
             state_.placement_keeps_limits(entry.id, Level::soft);
    };
    const auto has_passed = [&](const Entry& entry) { return outranks(&entry, turn); };
    Doubts doubts(state_, queue_, forever, could_act, has_passed, [](const Entry& /*already_ranked*/) {});
    for (std::size_t rank = 0; rank < entries_.size(); ++rank) {
      Entry& entry = *(turn = entries_[rank]);
      if (entry.list == List::gone) continue;
      if (rules_.skips_quiet_iterations && !something_may_happen()) return;
      ++decisive_;
      if (entry.list != List::soft || entry.is_reserved) continue;
      if (has_limits_ && state_.limit_on(entry.id, Level::soft) != nullptr) {
        if (may_preempt_) doubts.add(entry);
        continue;
      }
      if (!may_start && may_reserve(entry) && state_.place_now(entry.id, Level::soft)) {
        use_depth(entry);  // Its reservation is due at once.
        start(entry);
      } else if (may_start && (state_.place_now(entry.id, Level::soft) ||
                               preemptions_.make_room_for(entry, priority_.standing(entry)))) {
        start(entry);
      } else if (state_.only_limits_forbid(entry.id)) {
        doubts.add(entry);
        continue;
      } else if (!reserve(entry)) {
        may_start = false;
        if (!reserves_beyond_depth_ && std::ranges::count(depth_left_, 0) == std::ssize(depth_left_)) return;
        continue;
      }
      doubts.review();
      // It may have revealed jobs whose turn has passed.
      for (; entries_[rank] != turn; ++rank) ++decisive_;
    }
  }

  /// Under RESERVATIONPOLICY HIGHEST a job keeps its reservation until it starts, whatever its rank.
  void renew_kept_reservations() {
    for (Entry* const each : entries_) {
      Entry& entry = *each;
      if (!std::exchange(entry.is_reserved, false) || entry.list != List::soft) continue;
      if (state_.place_now(entry.id, Level::soft)) {
        start(entry);
      } else {
        reserve(entry);
      }
    }
  }

  [[nodiscard]] bool may_reserve(const Entry& entry) const {
    const Standing& standing = priority_.standing(entry);
    const bool has_depth = standing.bucket >= 0 && depth_left_[standing.bucket] > 0;
    return (has_depth || standing.always_reserves) && !standing.never_reserves;
  }

  void use_depth(const Entry& entry) {
    if (const std::int32_t bucket = priority_.standing(entry).bucket; bucket >= 0 && depth_left_[bucket] > 0)
      --depth_left_[bucket];
  }

  /// False if the job is left blocking the queue.
  bool reserve(Entry& entry) {
    const bool keeps_plan = may_reserve(entry);
    if (!keeps_plan && state_.availability.all_are_usable()) return false;
    queue_.reveal_followers(entry);
    const std::optional<HoldId> plan = state_.plan_earliest(entry.id);
    if (!plan) {
      defer(entry);
      return true;
    }
    keeps_plan ? use_depth(entry) : state_.availability.unplan(*plan);
    return entry.is_reserved = keeps_plan;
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

  void start(Entry& entry, bool is_backfilled = false) {
    queue_.reveal_followers(entry);
    preemptions_.note_start(entry, priority_.standing(entry), is_backfilled);
    entry.list = List::gone;
    ++starts_;
    dispatcher_.start(entry.id);
  }

  void backfill() {
    if (rules_.backfill == Backfill::none) return;
    const auto start_out_of_turn = [this](Entry& entry) {
      ++backfilled_;
      for (auto passed = entries_.begin(); rules_[Term::bypass].weight != 0 && *passed != &entry; ++passed)
        ++(*passed)->bypasses;
      start(entry, true);
    };
    // Maui's test for "no backfill" before the soft list compares with a constant that equals FIRSTFIT.
    const bool skips_soft_list = !has_limits_ || (rules_.backfill == Backfill::first_fit && !rules_.is_moab);
    for (const Level level : {Level::soft, Level::hard}) {
      if (queue_.narrowest() > state_.availability.free_cores()) return;
      if (level == Level::hard || !skips_soft_list) windows_.fill(level, start_out_of_turn);
    }
  }

  /// For how long iterations go on while nothing runs and nothing changes.
  [[nodiscard]] Seconds patience() const {
    const Seconds until_held = (rules_.defer_count + 2) * (rules_.defer_time + rules_.poll_interval);
    const bool time_may_unblock = rules_.has_share_caps() || rules_.blocks_negative_priority;
    return std::min(until_held, 365 * day) + (time_may_unblock ? 90 * day : 0);
  }

  /// Until a job comes or ends, only a change in the order, in eligibility or in deferrals can start one.
  [[nodiscard]] Time next_useful_iteration(bool has_started_jobs) const {
    const Time now = state_.now();
    const bool is_idle = state_.availability.run_ends().empty();
    if (entries_.empty() || (is_idle && now > last_change_ + patience())) return Time::never();
    if (eligibility_drifts_ || !rules_.skips_quiet_iterations || (has_started_jobs && has_limits_))
      return clock_.next_from(now);

    Time next = Time::never();
    for (auto entry = entries_.begin(); deferrals_ > 0 && entry != entries_.end(); ++entry) {
      if ((*entry)->deferred_until > now) next = std::min(next, (*entry)->deferred_until);
    }
    if (something_may_happen()) {
      // Kept reservations are remade before new ones, in an order of their own, which may open a gap.
      const bool plans_may_move =
          rules_.reserving == Reserving::highest && queue_.narrowest() <= state_.availability.free_cores();
      if (has_started_jobs || plans_may_move || rules_.backfill_depth > 0 || may_preempt_ || next < Time::never())
        return clock_.next_from(now);
      next = priority_.next_window();
      for (std::size_t rank = 1; rank < entries_.size() && decisive_ > 0 && next > now; ++rank) {
        next =
            std::min(next, now + priority_.lead_lasts(*entries_[std::min(rank, decisive_) - 1], *entries_[rank], now));
      }
    }
    return next < Time::never() ? clock_.next_from(next) : next;
  }

  Obstacle cause_of_wait(const Entry& entry, JobId first) {
    const ClusterJob& job = state_.jobs[entry.id];
    if (entry.deferred_until > state_.now())
      return {"deferred", "it was deferred, as the nodes that were up could never hold it"};
    if (entry.list == List::blocked && priority_.is_past_share_cap(entry, clock_.last()))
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
    if (first != entry.id) found.jobs = {state_.jobs[first].row};
    return found;
  }

  std::shared_ptr<const Rules> owned_rules_;
  const Rules& rules_;
  ClusterState& state_;
  Dispatcher& dispatcher_;
  IterationClock clock_;
  Priority priority_;
  Shapes shapes_;
  IdleQueue queue_;
  const std::vector<Entry*>& entries_ = queue_.entries();
  BackfillWindows windows_;
  Preemptions preemptions_;

  bool has_limits_ = !state_.cluster.limits.empty();
  bool has_idle_limits_ = state_.throttles.has(Stage::idle);
  bool eligibility_drifts_ = eligibility_drifts(rules_, state_.cluster);
  bool may_preempt_ = rules_.may_preempt();
  bool reserves_beyond_depth_ = rules_.any_credential(std::mem_fn(&CredentialRules::always_reserves));

  Time last_change_ = Time::dawn();  ///< The iteration that sees it.
  std::size_t decisive_ = 0;         ///< How many entries the priority pass looked at.
  std::vector<std::int32_t> depth_left_;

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
