#include <gridwright/batch/fifo_queue.hpp>
#include <gridwright/batch/pool_policy.hpp>
#include <gridwright/batch/profile.hpp>
#include <gridwright/batch/ranked_queue.hpp>
#include <gridwright/batch/releases.hpp>
#include <gridwright/batch/scored_queue.hpp>

namespace gridwright {
namespace {

/// A pass starts jobs from the head of the queue while they fit. Under EASY it then makes reservations for the first
/// that do not, and starts any other job that delays none of them. Reservations last only for the pass.
template <class Queue>
class Backfill final : public PoolPolicy {
 public:
  Backfill(const SchedulerRules& rules, std::int32_t cores, Queue queue)
      : rules_(rules), queue_(std::move(queue)), idle_(cores) {}

  Ticket arrived(Time now, Request request, Decisions& decisions) override {
    advance(now);
    const bool acts_now = rules_.passes == Passes::event;
    if (acts_now && request.cores > idle_) return queue_.push(now, request);
    if (acts_now && queue_.size() == 0) {
      start(now, request, decisions);
      return no_ticket;
    }
    if (acts_now && room_is_current_) {
      // Nothing else has changed since the last pass, so only the newcomer can be new to fit.
      if (!room_.admits(request.cores, now + request.estimate)) return queue_.push(now, request);
      backfill(now, request, decisions);
      return no_ticket;
    }
    const Ticket ticket = queue_.push(now, request);
    react(now, decisions);
    return ticket;
  }

  void withdrawn(Time now, Ticket ticket, Decisions& decisions) override {
    advance(now);
    queue_.remove(ticket);
    react(now, decisions);
  }

  void ended(Time now, Row /*job*/, std::int32_t cores, Time booked_until, Decisions& decisions) override {
    advance(now);
    if (booked_until > now) book(-cores, booked_until);
    react(now, decisions);
  }

  void overdue(Time now, Row /*job*/, std::int32_t cores, Time booked_until, Decisions& decisions) override {
    advance(now);
    book(cores, booked_until);
    decisions.wake = now;
  }

  void resized(Time now, std::int32_t change, Decisions& decisions) override {
    advance(now);
    idle_ += change;
    react(now, decisions);
  }

  void wake(Time now, Decisions& decisions) override {
    advance(now);
    pass(now, decisions);
  }

  std::vector<Waiting> waiting(Time now) override { return first_waiting(now, queue_.size()); }

  std::optional<QueuePlace> place_of(Time now, Row job, Ticket ticket, std::size_t front) override {
    if constexpr (std::is_same_v<Queue, FifoQueue>) {
      if (queue_.holds(ticket, job))
        return QueuePlace{queue_[ticket], queue_.ahead_of(ticket), first_waiting(now, front)};
    }
    return PoolPolicy::place_of(now, job, ticket, front);
  }

 private:
  std::vector<Waiting> first_waiting(Time now, std::size_t most) {
    std::vector<Waiting> first;
    queue_.visit_in_order(now, [&](Ticket ticket) {
      first.push_back({queue_[ticket]});
      return first.size() < most;
    });
    return first;
  }

  void advance(Time now) {
    const std::int32_t released = releases_.expire(now);
    idle_ += released;
    if (released > 0) room_is_current_ = false;
  }

  void book(std::int32_t cores, Time until) {
    idle_ -= cores;
    releases_.change(until, cores);
  }

  void start(Time now, Request request, Decisions& decisions) {
    book(request.cores, now + request.estimate);
    decisions.starts.emplace_back() = request;
  }

  void backfill(Time now, Request request, Decisions& decisions) {
    room_.take(request.cores, now + request.estimate);
    start(now, request, decisions);
  }

  void react(Time now, Decisions& decisions) {
    if (rules_.passes == Passes::event) return pass(now, decisions);
    decisions.wake = now;
  }

  void pass(Time now, Decisions& decisions) {
    room_is_current_ = false;
    Ticket head = no_ticket;
    while (queue_.size() > 0 && idle_ > 0) {
      head = queue_.head(now);
      if (queue_[head].cores > idle_) break;
      start(now, queue_[head], decisions);
      queue_.remove(head);
    }
    if (rules_.policy == BatchPolicy::fcfs || queue_.size() < 2 || idle_ <= 0 || !queue_.has_job_within(idle_)) return;

    if (rules_.reservation_depth == 1) {
      reserve_for(queue_[head]);
    } else if (!reserve_for_many(now, decisions)) {
      return;
    }
    for (Ticket next = 0; (next = queue_.next_that_fits(room_, now, rules_.backfill_order)) != no_ticket;) {
      backfill(now, queue_[next], decisions);
      queue_.remove(next);
    }
    room_is_current_ = Queue::order_is_fixed;
  }

  void reserve_for(const Request& head) {
    const auto [shadow, released] = releases_.when_released(std::int64_t{head.cores} - idle_);
    const std::int32_t extra = idle_ + released - head.cores;
    room_.steps.resize(2);
    room_.steps[0] = {std::min(extra, idle_), Time::never()};
    room_.steps[1] = {idle_, shadow};
  }

  /// Starts or reserves for each job in turn. False if the queue ran out before the reservations did.
  bool reserve_for_many(Time now, Decisions& decisions) {
    profile_.reset(now, idle_);
    releases_.for_each([this](Releases::Release release) { profile_.append_release(release.time, release.cores); });
    std::int32_t left = rules_.reservation_depth;
    const auto plan = [&](Ticket ticket) {
      const Request& request = queue_[ticket];
      const Profile::Point fit = profile_.earliest_fit(request.cores, request.estimate);
      profile_.change(fit, fit.time + request.estimate, -request.cores);
      if (fit.time > now) return --left > 0;
      start(now, request, decisions);
      started_.push_back(ticket);
      return idle_ > 0;
    };
    if (left > 0) queue_.visit_in_order(now, plan);
    for (const Ticket ticket : started_) queue_.remove(ticket);
    started_.clear();
    profile_.describe_room(room_);
    return left == 0;
  }

  SchedulerRules rules_;
  Queue queue_;
  std::int32_t idle_;  ///< Below 0 while a pool that has shrunk drains.
  Releases releases_;
  Room room_;
  bool room_is_current_ = false;
  Profile profile_{0};
  std::vector<Ticket> started_;
};

}  // namespace

std::unique_ptr<PoolPolicy> make_backfill_policy(const SchedulerRules& rules, std::int32_t cores, QueueScore score) {
  if (score) return std::make_unique<Backfill<ScoredQueue>>(rules, cores, ScoredQueue(std::move(score)));
  if (rules.priority.is_arrival_order())
    return std::make_unique<Backfill<FifoQueue>>(rules, cores, FifoQueue(rules.priority));
  return std::make_unique<Backfill<RankedQueue>>(rules, cores, RankedQueue(rules.priority));
}

}  // namespace gridwright
