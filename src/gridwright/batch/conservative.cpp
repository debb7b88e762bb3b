#include <algorithm>
#include <tuple>

#include <gridwright/batch/openings.hpp>
#include <gridwright/batch/pool_policy.hpp>
#include <gridwright/batch/profile.hpp>
#include <gridwright/core/slots.hpp>

namespace gridwright {
namespace {

/// An arrival is booked at its earliest fit. After each completion every booking, in queue order, is lifted and made
/// again at its earliest fit while the others stay. Jobs start at the end of the instant that they are booked for.
class Conservative final : public PoolPolicy {
 public:
  Conservative(const SchedulerRules& rules, std::int32_t cores) : rules_(rules), profile_(cores) {}

  Ticket arrived(Time now, const Request& request, Decisions& decisions) override {
    const Ticket ticket = jobs_.add({request.job, 0, now, arrivals_++});
    const Booking booking{Time::never(), request.estimate, request.cores, 1, ticket, ticket};
    if (rules_.passes == Passes::event) {
      profile_.advance(now);
      book(booking, decisions);
    } else {
      unbooked_.push_back(booking);
      decisions.wake = now;
    }
    return ticket;
  }

  void withdrawn(Time now, Ticket ticket, Decisions& decisions) override {
    profile_.advance(now);
    if (std::erase_if(unbooked_, [ticket](const Booking& booking) { return booking.first == ticket; }) == 0) {
      std::erase_if(bookings_, [&](Booking& booking) { return drop_job(booking, ticket) && booking.count == 0; });
    }
    jobs_.remove(ticket);
    react(now, decisions);
  }

  void ended(Time now, std::int32_t cores, Time booked_until, Decisions& decisions) override {
    profile_.advance(now);
    release(now, booked_until, cores);
    react(now, decisions);
  }

  void overdue(Time now, std::int32_t cores, Time booked_until, Decisions& decisions) override {
    replan(now, booked_until, -cores, decisions);
  }

  void resized(Time now, std::int32_t change, Decisions& decisions) override {
    replan(now, Time::never(), change, decisions);
  }

  void wake(Time now, Decisions& decisions) override {
    profile_.advance(now);
    if (std::exchange(compression_is_due_, false)) compress(now, decisions);
    for (const Booking& booking : unbooked_) book(booking, decisions);
    unbooked_.clear();

    decisions.wake = Time::never();
    std::erase_if(bookings_, [&](const Booking& booking) {
      if (booking.start <= now) return moved_.push_back(booking), true;
      decisions.wake = std::min(decisions.wake, booking.start);
      return false;
    });
    std::ranges::sort(moved_, {}, &Booking::decision);
    for (const Booking& booking : moved_) {
      for (Ticket ticket = booking.first, left = booking.count; left > 0; --left, ticket = jobs_[ticket].next) {
        decisions.starts.push_back({jobs_[ticket].job, booking.cores, booking.estimate});
        jobs_.remove(ticket);
      }
    }
    moved_.clear();
  }

 private:
  struct Job {
    Row job;
    Ticket next;
    Time queued;
    std::uint32_t arrival;
  };

  /// Equal jobs that are neighbours in the queue and start together, as those of an array do, move as one.
  struct Booking {
    Time start;  ///< `never` if the pool has shrunk below its size.
    Seconds estimate;
    std::int32_t cores;  ///< Of each job.
    std::int32_t count;
    Ticket first;
    Ticket last;
    std::uint64_t decision = 0;  ///< Jobs that start at one instant do so in the order that this was decided.
  };

  void book(Booking booking, Decisions& decisions) {
    booking.start = profile_.earliest_fit(booking.cores, booking.estimate).start;
    profile_.change(booking.start, booking.start + booking.estimate, -booking.cores);
    decisions.wake = std::min(decisions.wake, booking.start);
    append_decided(bookings_, booking);
  }

  void append_decided(std::vector<Booking>& list, Booking booking) {
    Booking* before = list.empty() ? nullptr : &list.back();
    if (before != nullptr && before->start == booking.start && before->decision == decisions_ &&
        is_alike(*before, booking) && rules_.priority.is_arrival_order()) {
      jobs_[before->last].next = booking.first;
      before->last = booking.last;
      before->count += booking.count;
      return;
    }
    booking.decision = ++decisions_;
    list.push_back(booking);
  }

  static bool is_alike(const Booking& a, const Booking& b) { return a.cores == b.cores && a.estimate == b.estimate; }

  /// Takes the first jobs out of a booking.
  Booking split_off(Booking& booking, std::int32_t count) {
    Booking front = booking;
    booking.count -= count;
    if (booking.count == 0) return front;
    front.count = count;
    for (front.last = front.first; --count > 0;) front.last = jobs_[front.last].next;
    booking.first = jobs_[front.last].next;
    return front;
  }

  bool drop_job(Booking& booking, Ticket ticket) {
    Ticket* link = &booking.first;
    for (Ticket before = 0; *link != ticket; link = &jobs_[before].next) {
      if (*link == booking.last) return false;
      before = *link;
      if (jobs_[before].next == ticket && booking.last == ticket) booking.last = before;
    }
    *link = jobs_[ticket].next;
    --booking.count;
    release(booking.start, booking.start + booking.estimate, booking.cores);
    return true;
  }

  void release(Time from, Time until, std::int32_t cores) {
    if (from >= until) return;
    const Profile::Levels before = profile_.change(from, until, cores);
    openings_.add(from, before.least, before.most + cores);
  }

  void react(Time now, Decisions& decisions) {
    if (rules_.passes == Passes::event) return compress(now, decisions);
    compression_is_due_ = true;
    decisions.wake = now;
  }

  void compress(Time now, Decisions& decisions) {
    if (openings_.empty()) return;
    if (!rules_.priority.is_arrival_order()) sort_by_priority(now);
    openings_.begin_round();
    for (Booking booking : bookings_) {
      Time from = openings_.earliest_for(booking.cores);
      if (from < booking.start && booking.start > now && booking.start < Time::never())
        move_up(booking, from, decisions);
      if (booking.count > 0) moved_.push_back(booking);
    }
    bookings_.swap(moved_);
    moved_.clear();
    openings_.end_round();
  }

  /// Moves as many of a booking's jobs as can start earlier.
  void move_up(Booking& booking, Time from, Decisions& decisions) {
    while (booking.count > 0) {
      // An equal job that was just looked at found nothing before its own start.
      if (!moved_.empty() && is_alike(moved_.back(), booking) && moved_.back().start <= booking.start) {
        if (moved_.back().start == booking.start) return;
        from = std::max(from, moved_.back().start);
      }
      const Profile::Fit fit = profile_.earliest_fit(booking.cores, booking.estimate, from, booking.start);
      if (fit.start == booking.start) return;
      Booking movers = split_off(booking, booking.count == 1 ? 1 : std::min(booking.count, fit.cores / booking.cores));
      const Time end = fit.start + booking.estimate;
      profile_.change(fit.start, std::min(end, booking.start), -movers.count * booking.cores);
      release(std::max(end, booking.start), booking.start + booking.estimate, movers.count * booking.cores);
      movers.start = fit.start;
      decisions.wake = std::min(decisions.wake, fit.start);
      append_decided(moved_, movers);
    }
  }

  void sort_by_priority(Time now) {
    std::ranges::sort(bookings_, {}, [&](const Booking& booking) {
      const Job& job = jobs_[booking.first];
      return std::pair(-rules_.priority.score(booking.cores, booking.estimate, now - job.queued), job.arrival);
    });
  }

  /// Cores are gone that bookings counted on, so all are made again, in the order of their starts.
  void replan(Time now, Time until, std::int32_t change, Decisions& decisions) {
    profile_.advance(now);
    for (Booking booking : bookings_) {
      profile_.change(booking.start, booking.start + booking.estimate, booking.count * booking.cores);
      while (booking.count > 0) moved_.push_back(split_off(booking, 1));
    }
    bookings_.swap(moved_);
    moved_.clear();
    profile_.change(now, until, change);

    std::vector<Booking*> by_start;
    by_start.reserve(bookings_.size());
    for (Booking& booking : bookings_) by_start.push_back(&booking);
    std::ranges::sort(by_start, {}, [this](const Booking* b) { return std::pair(b->start, jobs_[b->first].arrival); });
    for (Booking* booking : by_start) {
      booking->start = profile_.earliest_fit(booking->cores, booking->estimate).start;
      booking->decision = ++decisions_;
      profile_.change(booking->start, booking->start + booking->estimate, -booking->cores);
    }
    decisions.wake = now;
  }

  SchedulerRules rules_;
  Profile profile_;
  Openings openings_;
  Slots<Job> jobs_;
  std::vector<Booking> bookings_;  ///< In queue order.
  std::vector<Booking> unbooked_;
  std::vector<Booking> moved_;  ///< Scratch, for the list being built.
  std::uint32_t arrivals_ = 0;
  std::uint64_t decisions_ = 0;
  bool compression_is_due_ = false;
};

}  // namespace

std::unique_ptr<PoolPolicy> make_conservative_policy(const SchedulerRules& rules, std::int32_t cores) {
  return std::make_unique<Conservative>(rules, cores);
}

}  // namespace gridwright
