#include <algorithm>
#include <utility>

#include <gridwright/batch/cluster/misfits.hpp>
#include <gridwright/batch/cluster/node_backfill.hpp>
#include <gridwright/batch/cluster/queue_pruning.hpp>
#include <gridwright/batch/cluster/site_priority.hpp>
#include <gridwright/batch/fifo_queue.hpp>
#include <gridwright/batch/ranked_queue.hpp>
#include <gridwright/batch/scored_queue.hpp>
#include <gridwright/batch/weighted_priority.hpp>
#include <gridwright/core/lists.hpp>

namespace gridwright {
namespace {

constexpr HoldId no_plan = std::numeric_limits<HoldId>::max();

bool has_preemptors(const Cluster& cluster) {
  return std::ranges::any_of(cluster.qos, [](const Qos& qos) { return !qos.preempts.empty(); });
}

/// Jobs that a limit holds back block nobody. Those above only a soft limit are tried when all others have been.
template <class Queue>
class NodeBackfill final : public ClusterPolicy {
 public:
  NodeBackfill(SchedulerRules rules, ClusterState& state, Dispatcher& dispatcher, Queue queue, QueueScore score = {})
      : rules_(std::move(rules)),
        score_(std::move(score)),
        state_(state),
        dispatcher_(dispatcher),
        priority_(rules_, state),
        queue_(std::move(queue)) {
    NodeOrder order = node_order(rules_.node_choice, state.cluster);
    order.planned = NodeOrder::Planned::fill;
    state.search.set_order(std::move(order));
  }

  void queued(JobId id) override {
    // A victim of preemption comes while the queue is being gone through.
    arrivals_.push_back(id);
    wake_now();
  }

  void withdrawn(JobId id) override {
    take_in_arrivals();
    drop_plan(id);
    pruning_.single_out(id);
    queue_.remove(state_.jobs[id].ticket);
    has_new_room_ = true;
    plans_stand_ = false;
    wake_now();
  }

  void running(JobId id) override {
    priority_.count(state_.jobs[id], 1);
    plans_stand_ = false;
  }

  void stopped(JobId id) override {
    priority_.count(state_.jobs[id], -1);
    has_new_room_ = true;
    plans_stand_ = false;
    wake_now();
  }

  void disturbed() override {
    state_.availability.clear_plans();
    plans_.assign(plans_.size(), no_plan);
    plans_stand_ = false;
    wake_now();
  }

  void nodes_opened() override { wake_now(); }

  void wake() override {
    take_in_arrivals();
    pruning_.hide_followers(refresh_bonuses());
    misfits_.clear();
    above_soft_limit_.clear();
    rules_.policy == BatchPolicy::conservative ? keep_promises() : pass();
    for (const JobId id : above_soft_limit_) {
      if (state_.jobs[id].status == ClusterJob::Status::waiting && fits(id, Level::hard)) start(id);
    }
    remove_started();
  }

  Obstacle obstacle(JobId id) override {
    take_in_arrivals();
    const JobId head = queue_[queue_.head(state_.now())].job;
    Obstacle found = state_.obstacle_to(id);
    if (found.cause.empty()) {
      found = {"queue_order", "nodes were free, but a job ahead of it did not fit"};
      if (head != id) found.jobs = {state_.jobs[head].row};
    }
    found.ahead = pruning_.count_ahead(id);
    const ClusterJob& job = state_.jobs[id];
    priority_.describe(job, found);
    if (score_)
      add_priority_term(found, "own", score_({id, job.demand.cores, job.estimate}, job.queued, state_.now()), 1);
    return found;
  }

 private:
  void wake_now() { dispatcher_.wake_at(state_.now()); }

  void take_in_arrivals() {
    plans_.resize(state_.jobs.all().size(), no_plan);
    for (const JobId id : arrivals_) {
      ClusterJob& job = state_.jobs[id];
      job.ticket = queue_.push(state_.now(), {id, job.demand.cores, job.estimate});
      if constexpr (!Queue::order_is_fixed) queue_.set_bonus(job.ticket, priority_.bonus(job));
      pruning_.pushed(id);
    }
    arrivals_.clear();
  }

  bool refresh_bonuses() {
    if constexpr (!Queue::order_is_fixed) {
      if (!priority_.is_stale()) return false;
      queue_.set_bonuses([this](const Request& request) { return priority_.bonus(state_.jobs[request.job]); });
    }
    return !Queue::order_is_fixed;
  }

  /// Under conservative backfilling plans come and go all the time, so no failure holds for the next job.
  bool fits(JobId id, Level level) {
    return rules_.policy == BatchPolicy::conservative ? state_.place_now(id, level)
                                                      : misfits_.place_now(id, level) == Fit::placed;
  }

  void start(JobId id) {
    pruning_.reveal_followers(id);
    started_.push_back(state_.jobs[id].ticket);
    dispatcher_.start(id);
  }

  void remove_started() {
    for (const Ticket ticket : started_) queue_.remove(ticket);
    started_.clear();
  }

  /// The job is tried against its hard limits at the end of the pass. If it has nodes now, so may its followers then.
  void keep_for_later(JobId id) {
    above_soft_limit_.push_back(id);
    if (!pruning_.leads(id)) return;
    if (const Fit fit = misfits_.place_now(id, Level::hard); fit == Fit::placed || fit == Fit::over_limit_there)
      pruning_.reveal_followers(id);
  }

  /// Whether the job is within its soft limits. One that is within its hard limits only is kept for later.
  bool is_within_limits(JobId id) {
    if (state_.limit_on(id, Level::soft) == nullptr) return true;
    if (state_.limit_on(id, Level::hard) == nullptr) keep_for_later(id);
    pruning_.passed_over();
    return false;
  }

  bool start_now(JobId id) {
    if (!fits(id, Level::soft) && !preempt_for(id)) return false;
    start(id);
    return true;
  }

  /// Starts a job if it can. True if it is left waiting for nodes, rather than for a limit.
  bool must_wait_for_nodes(JobId id) {
    if (!is_within_limits(id) || start_now(id)) return false;
    if (!state_.only_limits_forbid(id)) return true;
    keep_for_later(id);
    return false;
  }

  bool preempt_for(JobId id) {
    const Qos* qos = state_.jobs[id].identity->qos;
    if (qos == nullptr || qos->preempts.empty()) return false;
    // The youngest lose the least.
    const std::vector<JobId> victims = state_.victims_for(
        id, Level::soft,
        [&](JobId other) { return contains(qos->preempts, state_.jobs[other].identity->names[Credential::qos]); },
        [this](JobId other) { return -state_.jobs[other].start.seconds(); });
    for (const JobId victim : victims) dispatcher_.preempt(victim, rules_.preemption);
    if (!victims.empty()) misfits_.clear();
    return !victims.empty();
  }

  void pass() {
    const Availability& availability = state_.availability;
    if (plans_stand_) return backfill();
    state_.availability.clear_plans();
    dispatcher_.resume_suspended();
    const bool backfills = rules_.policy == BatchPolicy::easy;
    const auto idle = static_cast<std::int32_t>(availability.free_cores());
    if (!may_preempt_ && (idle == 0 || (backfills && !queue_.has_job_within(idle)))) return;

    std::int32_t plans_left = backfills ? rules_.reservation_depth : 1;
    const auto start_or_plan = [&](Ticket ticket) {
      const JobId id = queue_[ticket].job;
      if (!must_wait_for_nodes(id)) return true;
      pruning_.reveal_followers(id);
      // One that cannot start while nodes are down must not keep the others waiting.
      if ((backfills || !availability.all_are_usable()) && !state_.plan_earliest(id)) return true;
      return --plans_left > 0;
    };
    if (plans_left > 0) queue_.visit_in_order(state_.now(), start_or_plan);
    // A job that started after a plan was made would have changed that plan.
    const bool has_started = !started_.empty() && rules_.reservation_depth > 1;
    remove_started();
    if (plans_left > 0) return;
    if (may_preempt_) start_preemptors();
    plans_stand_ = Queue::order_is_fixed && backfills && !has_started && state_.closures.empty();
    if (backfills) backfill();
  }

  void start_preemptors() {
    queue_.visit_in_order(state_.now(), [&](Ticket ticket) {
      const Qos* qos = state_.jobs[queue_[ticket].job].identity->qos;
      if (qos != nullptr && !qos->preempts.empty()) start_now(queue_[ticket].job);
      pruning_.passed_over();
      return true;
    });
    remove_started();
  }

  void backfill() {
    constexpr std::size_t many = 24;
    JobsByShape* const by_shape = std::exchange(misses_, 0) > many ? pruning_.in_sight() : nullptr;
    describe_room();
    by_shape != nullptr ? backfill_by_shape(*by_shape) : backfill_by_cores();
    pruning_.passed_over(misses_);
  }

  /// The queue finds the jobs for which there are cores enough; the nodes have the last word.
  void backfill_by_cores() {
    while (room_.steps.back().cores > 0 && queue_.has_job_within(room_.steps.back().cores)) {
      const Ticket ticket = queue_.next_that_fits(room_, state_.now(), rules_.backfill_order);
      if (ticket == no_ticket) break;
      if (!try_to_backfill(queue_[ticket].job)) queue_.set_aside(ticket);
    }
    queue_.take_back();
  }

  /// Where cores say little, as when memory binds: if the shortest job of a shape finds no nodes, none does.
  void backfill_by_shape(JobsByShape& jobs) {
    const Time now = state_.now();
    const auto has_room = [&](JobId id) {
      return room_.admits(state_.jobs[id].demand.cores, now + state_.jobs[id].estimate);
    };
    const auto comes_later = [&](JobId a, JobId b) {
      const ClusterJob& one = state_.jobs[a];
      const ClusterJob& other = state_.jobs[b];
      if (rules_.backfill_order == BackfillOrder::shortest && one.estimate != other.estimate)
        return one.estimate > other.estimate;
      return queue_.precedes(other.ticket, one.ticket, now);
    };
    std::vector<JobId>& hopefuls = jobs.select([&](JobId shortest, std::size_t count) {
      if (!has_room(shortest)) return false;
      const bool may_fit = misfits_.place_now(shortest, Level::hard) != Fit::no_nodes;
      misses_ += may_fit ? 0 : count;
      return may_fit;
    });
    std::ranges::make_heap(hopefuls, comes_later);
    for (std::size_t revealed = 0; !hopefuls.empty() && room_.steps.back().cores > 0;) {
      std::ranges::pop_heap(hopefuls, comes_later);
      if (has_room(hopefuls.back())) try_to_backfill(hopefuls.back());
      hopefuls.pop_back();
      for (; revealed < jobs.added().size(); ++revealed) {
        hopefuls.push_back(jobs.added()[revealed]);
        std::ranges::push_heap(hopefuls, comes_later);
      }
    }
  }

  bool try_to_backfill(JobId id) {
    if (!fits(id, Level::soft)) {
      if (!state_.jobs[id].identity->throttles.empty()) keep_for_later(id);
      ++misses_;
      return false;
    }
    start(id);
    remove_started();
    describe_room();
    return true;
  }

  void describe_room() {
    const Availability& availability = state_.availability;
    const auto idle = static_cast<std::int32_t>(availability.free_cores());
    room_.steps = {{idle, Time::never()}};
    if (availability.plan_ends().empty()) return;
    const HoldId plan = availability.plan_ends().front().hold;
    room_.steps = {{static_cast<std::int32_t>(availability.cores_beside(plan)), Time::never()},
                   {idle, availability[plan].span.start}};
  }

  /// Conservative: bookings that stand move up if there is new room, and then the jobs without one get theirs.
  void keep_promises() {
    dispatcher_.resume_suspended();
    const bool may_move = std::exchange(has_new_room_, false);
    Time next_start = Time::never();
    for (const bool is_booked : {true, false}) {
      queue_.visit_in_order(state_.now(), [&](Ticket ticket) {
        const JobId id = queue_[ticket].job;
        if ((plans_[id] != no_plan) != is_booked) return true;
        if (!is_booked || may_move || state_.availability[plans_[id]].span.start <= state_.now()) book(id);
        if (plans_[id] != no_plan) next_start = std::min(next_start, state_.availability[plans_[id]].span.start);
        return true;
      });
      remove_started();
    }
    if (arrivals_.empty()) dispatcher_.wake_at(next_start);
  }

  void book(JobId id) {
    drop_plan(id);
    if (must_wait_for_nodes(id)) plans_[id] = state_.plan_earliest(id).value_or(no_plan);
  }

  void drop_plan(JobId id) {
    if (plans_[id] != no_plan) state_.availability.unplan(std::exchange(plans_[id], no_plan));
  }

  SchedulerRules rules_;
  QueueScore score_;
  ClusterState& state_;
  Dispatcher& dispatcher_;
  SitePriority priority_;
  bool may_preempt_ = has_preemptors(state_.cluster);
  Queue queue_;
  Shapes shapes_{state_};
  Misfits misfits_{state_, shapes_};
  QueuePruning<Queue> pruning_{rules_, state_, shapes_, queue_};
  Room room_;
  std::vector<JobId> arrivals_;
  std::vector<Ticket> started_;
  std::vector<JobId> above_soft_limit_;
  std::vector<HoldId> plans_;  ///< By job, under conservative backfilling.
  std::size_t misses_ = 0;     ///< Jobs that had cores in the last backfill, and did not start.
  bool has_new_room_ = false;
  bool plans_stand_ = false;  ///< Under EASY: since they were made, jobs have only joined the back of the queue.
};

}  // namespace

PolicyFactory node_backfill_policy(const SchedulerRules& rules, QueueScore score) {
  return [rules, by_row = std::move(score)](ClusterState& state,
                                            Dispatcher& dispatcher) -> std::unique_ptr<ClusterPolicy> {
    if (by_row) {
      const QueueScore by_id = [by_row, &state](Request request, Time /*requeued*/, Time now) {
        const ClusterJob& job = state.jobs[request.job];
        return by_row({job.row, request.cores, request.estimate}, job.queued, now);
      };
      return std::make_unique<NodeBackfill<ScoredQueue>>(rules, state, dispatcher, ScoredQueue(by_id), by_id);
    }
    // A FifoQueue's visits skip no hidden job.
    const bool passes_jobs_over = !state.cluster.limits.empty() || has_preemptors(state.cluster);
    if (rules.priority.is_arrival_order() && !SitePriority::matters(rules, state.cluster) && !passes_jobs_over) {
      return std::make_unique<NodeBackfill<FifoQueue>>(rules, state, dispatcher, FifoQueue(rules.priority));
    }
    return std::make_unique<NodeBackfill<RankedQueue>>(rules, state, dispatcher, RankedQueue(rules.priority));
  };
}

}  // namespace gridwright
