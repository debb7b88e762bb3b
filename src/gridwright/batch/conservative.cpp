#include <algorithm>
#include <utility>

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
  Conservative(const SchedulerRules& rules, std::int32_t cores, QueueScore score)
      : rules_(rules), score_(std::move(score)), profile_(cores) {}

  Ticket arrived(Time now, Request request, Decisions& decisions) override {
    const Ticket ticket = jobs_.add({request.job, 0, now, arrivals_++});
    const Booking booking{Time::never(), request.estimate, request.cores, 1, ticket, ticket};
    if (rules_.passes == Passes::event) {
      profile_.advance(now);
      book_arrival(booking, decisions);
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

  void ended(Time now, Row /*job*/, std::int32_t cores, Time booked_until, Decisions& decisions) override {
    profile_.advance(now);
    release(now, booked_until, cores);
    react(now, decisions);
  }

  void overdue(Time now, Row /*job*/, std::int32_t cores, Time booked_until, Decisions& decisions) override {
    replan(now, booked_until, -cores, decisions);
  }

  void resized(Time now, std::int32_t change, Decisions& decisions) override {
    replan(now, Time::never(), change, decisions);
  }

  void wake(Time now, Decisions& decisions) override {
    profile_.advance(now);
    if (std::exchange(compression_is_due_, false)) compress(now, decisions);
    for (const Booking& booking : unbooked_) book_arrival(booking, decisions);
    unbooked_.clear();

    decisions.wake = Time::never();
    std::erase_if(bookings_, [&](const Booking& booking) {
      if (booking.start > now) {
        decisions.wake = std::min(decisions.wake, booking.start);
        return false;
      }
      for_each_job(booking, [&](Ticket ticket) {
        due_.emplace_back(jobs_[ticket].decision, Request{jobs_[ticket].job, booking.cores, booking.estimate});
        jobs_.remove(ticket);
      });
      return true;
    });
    std::ranges::sort(due_, {}, [](const auto& job) { return job.first; });
    for (const auto& job : due_) decisions.starts.push_back(job.second);
    due_.clear();
  }

  std::vector<Waiting> waiting(Time now) override {
    if (is_ranked_) sort_by_priority(now);
    std::vector<Waiting> all;
    for (const Booking& booking : bookings_) {
      for_each_job(booking, [&](Ticket ticket) {
        all.push_back({{jobs_[ticket].job, booking.cores, booking.estimate}, booking.start});
      });
    }
    return all;
  }

 private:
  struct Job {
    Row job;
    Ticket next;
    Time queued;
    std::uint32_t arrival;
    std::uint64_t decision = 0;  ///< Jobs that start at one instant do so in the order that this was decided.
    double score = 0;
  };

  /// Equal jobs that are neighbours in the queue and start together, as those of an array do, move as one.
  struct Booking {
    Time start;  ///< `never` if the pool has shrunk below its size.
    Seconds estimate;
    std::int32_t cores;  ///< Of each job.
    std::int32_t count;
    Ticket first;
    Ticket last;
  };

  template <class Visitor>
  void for_each_job(const Booking& booking, Visitor visit) {
    Ticket ticket = booking.first;
    for (; ticket != booking.last; ticket = jobs_[ticket].next) visit(ticket);
    visit(ticket);
  }

  void decide(Booking& booking, Time start, Decisions& decisions) {
    booking.start = start;
    decisions.wake = std::min(decisions.wake, start);
    for_each_job(booking, [this](Ticket ticket) { jobs_[ticket].decision = ++decisions_; });
  }

  void book_earliest(Booking& booking, Decisions& decisions) {
    const Profile::Point fit = profile_.earliest_fit(booking.cores, booking.estimate);
    profile_.change(fit, fit.time + booking.estimate, -booking.cores);
    decide(booking, fit.time, decisions);
  }

  void book_arrival(Booking booking, Decisions& decisions) {
    book_earliest(booking, decisions);
    if (bookings_.empty() || !merge(bookings_.back(), booking)) bookings_.push_back(booking);
  }

  bool merge(Booking& before, const Booking& booking) {
    if (before.start != booking.start || !is_alike(before, booking) || is_ranked_) return false;
    jobs_[before.last].next = booking.first;
    before.last = booking.last;
    before.count += booking.count;
    return true;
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
    released_step_ = profile_.step_near(from, released_step_);
    const Profile::Levels before = profile_.change({from, released_step_}, until, cores);
    openings_.add(from, before.least, before.most + cores);
  }

  void react(Time now, Decisions& decisions) {
    if (rules_.passes == Passes::event) return compress(now, decisions);
    compression_is_due_ = true;
    decisions.wake = now;
  }

  void compress(Time now, Decisions& decisions) {
    if (openings_.empty()) return;
    const Openings earlier = std::exchange(openings_, {});
    if (is_ranked_) sort_by_priority(now);
    // The list is rewritten in place. `kept` trails `next` once bookings have merged, and a split makes room first.
    std::size_t kept = 0;
    std::size_t step = 0;
    for (std::size_t next = 0; next < bookings_.size();) {
      const Booking& booking = bookings_[next];
      Profile::Point fit{booking.start};
      if (booking.start < Time::never() &&
          (earlier.may_help(booking.cores, booking.start) || openings_.may_help(booking.cores, booking.start))) {
        // An equal job that was just looked at found nothing before its own start.
        const Booking& before = bookings_[std::max<std::size_t>(kept, 1) - 1];
        const bool follows_equal = kept > 0 && is_alike(before, booking) && before.start <= booking.start;
        step = follows_equal ? profile_.step_near(before.start, step) : 0;
        fit = profile_.earliest_fit(booking.cores, booking.estimate, booking.start, step);
      }
      if (fit.time == booking.start) {
        if (kept != next) bookings_[kept] = booking;
        ++kept, ++next;
        continue;
      }
      Booking movers = move_up(bookings_[next], fit);
      decide(movers, fit.time, decisions);
      step = fit.step;
      if (bookings_[next].count == 0) ++next;
      if (kept > 0 && merge(bookings_[kept - 1], movers)) continue;
      if (kept == next) {
        const std::size_t gap = 1 + bookings_.size() / 16;
        bookings_.insert(bookings_.begin() + static_cast<std::ptrdiff_t>(next), gap, movers);
        next += gap;
      }
      bookings_[kept++] = movers;
    }
    bookings_.resize(kept);
  }

  /// Takes as many of a booking's jobs as fit at an earlier start, and books them there.
  Booking move_up(Booking& booking, Profile::Point fit) {
    const Time end = fit.time + booking.estimate;
    const Time newly_held_until = std::min(end, booking.start);
    const std::int32_t room = booking.count == 1 ? 1 : profile_.least_free(fit, newly_held_until) / booking.cores;
    Booking movers = split_off(booking, std::min(booking.count, room));
    profile_.change(fit, newly_held_until, -movers.count * booking.cores);
    release(std::max(end, booking.start), booking.start + booking.estimate, movers.count * booking.cores);
    return movers;
  }

  void sort_by_priority(Time now) {
    for (const Booking& booking : bookings_) {
      Job& job = jobs_[booking.first];
      job.score = score_ ? score_({job.job, booking.cores, booking.estimate}, job.queued, now)
                         : rules_.priority.score(booking.cores, booking.estimate, now - job.queued);
    }
    std::ranges::sort(bookings_, {}, [this](const Booking& booking) {
      return std::pair(-jobs_[booking.first].score, jobs_[booking.first].arrival);
    });
  }

  /// Cores are gone that bookings counted on, so all are made again, in the order of their starts.
  void replan(Time now, Time until, std::int32_t change, Decisions& decisions) {
    profile_.advance(now);
    for (Booking booking : std::exchange(bookings_, {})) {
      if (booking.start < Time::never()) {
        profile_.change(booking.start, booking.start + booking.estimate, booking.count * booking.cores);
      }
      while (booking.count > 0) bookings_.push_back(split_off(booking, 1));
    }
    profile_.change(now, until, change);

    std::vector<Booking*> by_start;
    by_start.reserve(bookings_.size());
    for (Booking& booking : bookings_) by_start.push_back(&booking);
    std::ranges::sort(by_start, {}, [this](const Booking* b) { return std::pair(b->start, jobs_[b->first].arrival); });
    for (Booking* booking : by_start) book_earliest(*booking, decisions);
    decisions.wake = now;
  }

  SchedulerRules rules_;
  QueueScore score_;
  bool is_ranked_ = score_ || !rules_.priority.is_arrival_order();
  Profile profile_;
  Slots<Job> jobs_;
  std::vector<Booking> bookings_;  ///< In queue order.
  std::vector<Booking> unbooked_;
  std::vector<std::pair<std::uint64_t, Request>> due_;  ///< Scratch.
  std::uint32_t arrivals_ = 0;
  std::uint64_t decisions_ = 0;
  std::size_t released_step_ = 0;  ///< Neighbours in the queue tend to end close together.
  bool compression_is_due_ = false;
  Openings openings_;  ///< Since some booking was last looked at.
};

}  // namespace

std::unique_ptr<PoolPolicy> make_conservative_policy(const SchedulerRules& rules, std::int32_t cores,
                                                     QueueScore score) {
  return std::make_unique<Conservative>(rules, cores, std::move(score));
}

}  // namespace gridwright
