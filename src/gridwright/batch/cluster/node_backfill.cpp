#include <algorithm>
#include <utility>

#include <gridwright/batch/cluster/node_backfill.hpp>
#include <gridwright/batch/cluster/site_priority.hpp>
#include <gridwright/batch/fifo_queue.hpp>
#include <gridwright/batch/ranked_queue.hpp>
#include <gridwright/batch/scored_queue.hpp>
#include <gridwright/batch/weighted_priority.hpp>
#include <gridwright/core/lists.hpp>

namespace gridwright {
namespace {

constexpr HoldId no_plan = std::numeric_limits<HoldId>::max();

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
    queue_.remove(state_.jobs[id].ticket);
    has_new_room_ = true;
    wake_now();
  }

  void running(JobId id) override { priority_.count(state_.jobs[id], 1); }

  void stopped(JobId id) override {
    priority_.count(state_.jobs[id], -1);
    has_new_room_ = true;
    wake_now();
  }

  void disturbed() override {
    state_.availability.clear_plans();
    plans_.assign(plans_.size(), no_plan);
    wake_now();
  }

  void nodes_opened() override { wake_now(); }

  void wake() override {
    take_in_arrivals();
    if constexpr (!Queue::order_is_fixed) {
      if (priority_.is_stale())
        queue_.set_bonuses([this](const Request& request) { return priority_.bonus(state_.jobs[request.job]); });
    }
    above_soft_limit_.clear();
    rules_.policy == BatchPolicy::conservative ? keep_promises() : pass();
    for (const JobId id : above_soft_limit_) {
      if (state_.jobs[id].status == ClusterJob::Status::waiting && state_.place_now(id, Level::hard)) start(id);
    }
    remove_started();
  }

  Obstacle obstacle(JobId id) override {
    take_in_arrivals();
    std::vector<JobId> ahead;
    queue_.visit_in_order(state_.now(), [&](Ticket ticket) {
      if (queue_[ticket].job != id) ahead.push_back(queue_[ticket].job);
      return queue_[ticket].job != id;
    });
    Obstacle found = state_.obstacle_to(id);
    if (found.cause.empty()) {
      found = {"queue_order", "nodes were free, but a job ahead of it did not fit"};
      if (!ahead.empty()) found.jobs = {state_.jobs[ahead.front()].row};
    }
    found.ahead = ahead.size();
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
    }
    arrivals_.clear();
  }

  void start(JobId id) {
    started_.push_back(state_.jobs[id].ticket);
    dispatcher_.start(id);
  }

  void remove_started() {
    for (const Ticket ticket : started_) queue_.remove(ticket);
    started_.clear();
  }

  /// Whether the job is within its soft limits. One that is within its hard limits only is kept for later.
  bool is_within_limits(JobId id) {
    if (state_.limit_on(id, Level::soft) == nullptr) return true;
    if (state_.limit_on(id, Level::hard) == nullptr) above_soft_limit_.push_back(id);
    return false;
  }

  bool start_now(JobId id) {
    if (!state_.place_now(id, Level::soft) && !preempt_for(id)) return false;
    start(id);
    return true;
  }

  /// Starts a job if it can. True if it is left waiting for nodes, rather than for a limit.
  bool must_wait_for_nodes(JobId id) {
    if (!is_within_limits(id) || start_now(id)) return false;
    if (!state_.only_limits_forbid(id)) return true;
    above_soft_limit_.push_back(id);
    return false;
  }

  bool preempt_for(JobId id) {
    const Qos* qos = state_.jobs[id].identity->qos;
    if (qos == nullptr || qos->preempts.empty()) return false;
    std::vector<JobId> candidates;
    for (const Availability::End& end : state_.availability.run_ends()) {
      const JobId other = state_.availability[end.hold].job;
      if (contains(qos->preempts, state_.jobs[other].identity->names[Credential::qos])) candidates.push_back(other);
    }
    // The youngest lose the least.
    std::ranges::sort(candidates, std::greater(), [this](JobId other) {
      return std::pair(state_.jobs[other].start.seconds(), state_.jobs[other].arrival);
    });
    const std::vector<JobId> victims = state_.victims_for(id, candidates, Level::soft);
    for (const JobId victim : victims) dispatcher_.preempt(victim, rules_.preemption);
    return !victims.empty();
  }

  void pass() {
    const Availability& availability = state_.availability;
    state_.availability.clear_plans();
    dispatcher_.resume_suspended();
    if (availability.free_cores() == 0 && !may_preempt_) return;

    const bool backfills = rules_.policy == BatchPolicy::easy;
    std::int32_t plans_left = backfills ? rules_.reservation_depth : 1;
    const auto start_or_plan = [&](Ticket ticket) {
      const JobId id = queue_[ticket].job;
      if (!must_wait_for_nodes(id)) return true;
      // One that cannot start while nodes are down must not keep the others waiting.
      if ((backfills || !availability.all_are_usable()) && !state_.plan_earliest(id)) return true;
      return --plans_left > 0;
    };
    if (plans_left > 0) queue_.visit_in_order(state_.now(), start_or_plan);
    remove_started();
    if (plans_left > 0) return;
    if (may_preempt_) start_preemptors();
    if (backfills) backfill();
  }

  void start_preemptors() {
    queue_.visit_in_order(state_.now(), [&](Ticket ticket) {
      const Qos* qos = state_.jobs[queue_[ticket].job].identity->qos;
      if (qos != nullptr && !qos->preempts.empty()) start_now(queue_[ticket].job);
      return true;
    });
    remove_started();
  }

  /// The queue finds the jobs for which there are cores enough; the nodes have the last word.
  void backfill() {
    for (describe_room(); room_.steps.back().cores > 0 && queue_.has_job_within(room_.steps.back().cores);) {
      const Ticket ticket = queue_.next_that_fits(room_, state_.now(), rules_.backfill_order);
      if (ticket == no_ticket) break;
      const JobId id = queue_[ticket].job;
      if (state_.place_now(id, Level::soft)) {
        start(id);
        remove_started();
        describe_room();
      } else {
        if (!state_.jobs[id].identity->throttles.empty()) above_soft_limit_.push_back(id);
        queue_.set_aside(ticket);
      }
    }
    queue_.take_back();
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
  bool may_preempt_ = std::ranges::any_of(state_.cluster.qos, [](const Qos& qos) { return !qos.preempts.empty(); });
  Queue queue_;
  Room room_;
  std::vector<JobId> arrivals_;
  std::vector<Ticket> started_;
  std::vector<JobId> above_soft_limit_;
  std::vector<HoldId> plans_;  ///< By job, under conservative backfilling.
  bool has_new_room_ = false;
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
    if (rules.priority.is_arrival_order() && !SitePriority::matters(rules, state.cluster)) {
      return std::make_unique<NodeBackfill<FifoQueue>>(rules, state, dispatcher, FifoQueue(rules.priority));
    }
    return std::make_unique<NodeBackfill<RankedQueue>>(rules, state, dispatcher, RankedQueue(rules.priority));
  };
}

}  // namespace gridwright
