#include <algorithm>
#include <numeric>
#include <utility>

#include <gridwright/batch/slurm/backfill_cycle.hpp>
#include <gridwright/batch/slurm/node_selection.hpp>
#include <gridwright/batch/slurm/slurm_policy.hpp>
#include <gridwright/core/lists.hpp>

namespace gridwright::slurm {
namespace {

using Next = Queue::Next;

class Scheduler final : public ClusterPolicy {
 public:
  Scheduler(std::shared_ptr<const Rules> rules, ClusterState& state, Dispatcher& dispatcher)
      : owned_rules_(std::move(rules)), rules_(*owned_rules_), state_(state), dispatcher_(dispatcher) {
    state.search.set_order(selection_order(rules_, state.cluster));
  }

  void queued(JobId id) override {
    priority_.catch_up();
    queue_.add(id);
    if (!rules_.main.defers) request_pass();
    notice_change();
  }

  void withdrawn(JobId id) override {
    priority_.catch_up();
    queue_.withdraw(id);
    notice_change();
  }

  void running(JobId id) override {
    priority_.catch_up();
    priority_.running(id);
    releases_.running(state_.jobs[id]);
    backfill_.machine_changed();
    notice_change();
  }

  void stopped(JobId id) override {
    priority_.catch_up();
    priority_.stopped(id);
    releases_.stopped(state_.jobs[id]);
    backfill_.machine_changed();
    request_pass();
    notice_change();
  }

  void disturbed() override {
    releases_.disturbed();
    nodes_opened();
  }

  void nodes_opened() override {
    backfill_.machine_changed();
    request_pass();
    notice_change();
  }

  void wake() override {
    const Time now = state_.now();
    priority_.catch_up();
    dispatcher_.resume_suspended();
    if (review_at_ <= now) review();
    if (const bool is_full = full_pass_at_ <= now; is_full || quick_pass_at_ <= now) {
      quick_pass_at_ = Time::never();
      if (is_full) std::tie(full_pass_at_, last_full_pass_) = std::pair(Time::never(), now);
      last_pass_ = now;
      main_pass(is_full ? 0 : rules_.main.depth);
    }
    if (backfill_at_ <= now) {
      backfill_at_ = Time::never();
      last_backfill_ = now;
      backfilled_ += backfill_.run();
    }
    if (queue_.empty()) full_pass_at_ = backfill_at_ = review_at_ = Time::never();
    set_alarm();
  }

  Obstacle obstacle(JobId id) override {
    priority_.catch_up();
    Obstacle found = state_.obstacle_to(id);
    if (found.cause.empty()) found = cause_with_nodes_free(id);
    queue_.visit_in_order([&](const QueueEntry& entry) {
      if (entry.id == id) {
        priority_.describe(entry, found);
        return Next::stop;
      }
      ++found.ahead;
      return Next::go_on;
    });
    return found;
  }

  [[nodiscard]] Datum figures() const override {
    Datum figures = Datum().set("backfilled", backfilled_);
    return rules_.priority.fair_share == 0 ? figures : figures.set("share_targets", FairShare(rules_).targets());
  }

 private:
  void request_pass() { quick_pass_at_ = std::max(state_.now(), last_pass_ + rules_.main.delay); }

  /// The timers run only while something has changed since they last went off.
  void notice_change() {
    const Time now = state_.now();
    if (!queue_.empty()) {
      const auto next = [now](const Timer& timer, Time last) {
        return last == now ? timer.first_after(now) : timer.first_from(now);
      };
      full_pass_at_ = std::min(full_pass_at_, next(main_timer_, last_full_pass_));
      if (rules_.backfill.is_on) backfill_at_ = std::min(backfill_at_, next(backfill_timer_, last_backfill_));
      review_at_ = std::min(review_at_, priority_.next_calculation());
    }
    set_alarm();
  }

  void set_alarm() { dispatcher_.wake_at(std::min({quick_pass_at_, full_pass_at_, backfill_at_, review_at_})); }

  /// Time alone changes priorities, the plan's window and some limits, which matters only if some job has room.
  void review() {
    review_at_ = Time::never();
    backfill_.machine_changed();
    if (state_.availability.run_ends().empty()) return;
    if (eligibility_drifts_ || backfill_.any_could_start()) notice_change();
  }

  /// Starts jobs in order. One that finds its nodes busy closes its partition, and takes those nodes from all others.
  void main_pass(std::int32_t depth) {
    const MainRules& main = rules_.main;
    offered_ = state_.availability.usable();
    to_come_ = queue_.waiting_by_partition();
    tried_.assign(to_come_.size(), 0);
    closed_reservations_.clear();
    std::size_t still_to_come = std::reduce(to_come_.begin(), to_come_.end());
    std::int32_t tried = 0;
    std::int32_t starts = 0;
    // Then a job that a limit holds back leaves no trace, and no more do those behind it in its line.
    const bool skips_limited =
        depth == 0 && main.partition_depth == 0 && !main.limits_block && rules_.preempt_by == PreemptBy::none;
    queue_.visit_in_order([&](QueueEntry& entry) {
      if (still_to_come == 0) return Next::stop;
      std::size_t& of_partition = to_come_[entry.partition];
      if (of_partition == 0) return Next::skip_line;
      --of_partition;
      --still_to_come;
      if (skips_limited && state_.limit_on(entry.id, Level::hard) != nullptr) return Next::skip_line;
      const Outcome outcome = try_in_turn(entry);
      if (outcome == Outcome::blocked) offered_ -= nodes_of(entry.partition);
      if (outcome == Outcome::blocked || ++tried_[entry.partition] == main.partition_depth)
        still_to_come -= std::exchange(of_partition, 0);
      const bool is_done = ++tried == depth || (outcome == Outcome::started && ++starts == main.most_starts);
      return is_done ? Next::stop : Next::go_on;
    });
  }

  enum class Outcome : std::uint8_t { started, passed_over, blocked };

  Outcome try_in_turn(QueueEntry& entry) {
    ClusterJob& job = state_.jobs[entry.id];
    const std::int32_t reservation = job.demand.reservation;
    const Outcome limited = rules_.main.limits_block ? Outcome::blocked : Outcome::passed_over;
    if (state_.limit_on(entry.id, Level::hard) != nullptr) return limited;
    if (contains(closed_reservations_, reservation)) return Outcome::passed_over;
    if (state_.search.place(job, state_.now(), state_.now(), job.placement, &offered_)) {
      if (!state_.placement_keeps_limits(entry.id, Level::hard)) return limited;
      queue_.start(entry);
      return Outcome::started;
    }
    const auto is_offered = [this](const Share& share) { return share.tasks == 0 || offered_.contains(share.node); };
    if (const std::vector<JobId> victims = queue_.victims_for(entry.id);
        !victims.empty() && std::ranges::all_of(job.placement, is_offered)) {
      queue_.start(entry, victims);
      return Outcome::started;
    }
    if (reservation >= 0) closed_reservations_.push_back(reservation);
    return reservation < 0 && queue_.may_reserve(entry) && lacks_only_busy_nodes(job) ? Outcome::blocked
                                                                                      : Outcome::passed_over;
  }

  /// A job that waits for a licence, for nodes that are down, or for a reservation to pass blocks nobody.
  bool lacks_only_busy_nodes(ClusterJob& job) {
    const Availability& availability = state_.availability;
    for (const auto& [license, count] : job.demand.licenses) {
      if (availability.free_now(state_.cluster.nodes.size() + license).cores < count) return false;
    }
    if (!availability.all_are_usable() && job.demand.groups.size() == 1) {
      const NodeSet up = NodeSet(job.demand.groups.front().eligible->nodes) &= availability.usable();
      if (std::cmp_less(up.count(), job.demand.nodes)) return false;
    }
    return state_.closures.empty() || state_.search.place_on_empty(job, job.placement, state_.now());
  }

  [[nodiscard]] const NodeSet& nodes_of(std::uint32_t partition) const {
    return partition < state_.cluster.partitions.size() ? state_.cluster.partitions[partition].nodes
                                                        : state_.availability.usable();
  }

  Obstacle cause_with_nodes_free(JobId id) {
    constexpr std::size_t most_named = 5;
    const NodeSet& wanted = state_.jobs[id].demand.groups.front().eligible->nodes;
    std::vector<Row> blockers;
    queue_.visit_in_order([&](const QueueEntry& other) {
      if (other.id == id || blockers.size() == most_named) return Next::stop;
      if (nodes_of(other.partition).intersects(wanted) && state_.limit_on(other.id, Level::hard) == nullptr)
        blockers.push_back(state_.jobs[other.id].row);
      return Next::go_on;
    });
    if (blockers.empty() || (rules_.backfill.is_on && last_backfill_ < state_.jobs[id].queued))
      return {"poll", "nodes were free, but the scheduler had not yet come to it"};
    if (!rules_.backfill.is_on)
      return {"queue_order", "nodes were free, but it was behind a job that did not fit", blockers};
    if (!backfill_.reaches(id))
      return {"queue_order",
              "nodes were free, but it was beyond the depth of backfill (bf_max_job_test, _user, _part, _assoc)",
              blockers};
    return {"reservation",
            "nodes were free, but jobs ahead of it were waiting for them, and backfill had not started it", blockers};
  }

  std::shared_ptr<const Rules> owned_rules_;
  const Rules& rules_;
  ClusterState& state_;
  Dispatcher& dispatcher_;
  Priority priority_{rules_, state_};
  Releases releases_{state_};
  Shapes shapes_{state_};
  Queue queue_{rules_, state_, dispatcher_, priority_, shapes_};
  BackfillCycle backfill_{rules_, state_, priority_, queue_, releases_, shapes_};
  Timer main_timer_{rules_.main.interval, rules_.seed, "slurm.main"};
  Timer backfill_timer_{rules_.backfill.interval, rules_.seed, "slurm.backfill"};

  /// A job can become free to start by the mere passing of time.
  bool eligibility_drifts_ = rules_.exempt_time > 0 || std::ranges::any_of(state_.cluster.limits, &LimitRule::falls) ||
                             std::ranges::any_of(rules_.qos, [](const QosRules& qos) { return qos.exempt_time > 0; });

  Time quick_pass_at_ = Time::never();
  Time full_pass_at_ = Time::never();
  Time backfill_at_ = Time::never();
  Time review_at_ = Time::never();
  Time last_pass_ = Time::dawn();
  Time last_full_pass_ = Time::dawn();
  Time last_backfill_ = Time::dawn();
  std::size_t backfilled_ = 0;

  // Of the main pass.
  NodeSet offered_;
  std::vector<std::size_t> to_come_;  ///< By partition; 0 once it is closed.
  std::vector<std::int32_t> tried_;
  std::vector<std::int32_t> closed_reservations_;
};

}  // namespace
}  // namespace gridwright::slurm

namespace gridwright {

PolicyFactory slurm_policy(slurm::Rules rules) {
  return
      [shared = std::make_shared<const slurm::Rules>(std::move(rules))](ClusterState& state, Dispatcher& dispatcher) {
        return std::make_unique<slurm::Scheduler>(shared, state, dispatcher);
      };
}

}  // namespace gridwright
