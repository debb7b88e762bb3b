#include <algorithm>

#include <gridwright/batch/scored_queue.hpp>

namespace gridwright {

Ticket ScoredQueue::push(Time now, Request request) {
  sorted_ = Time::never();
  return order_.emplace_back(entries_.add({request, now, arrivals_++}));
}

void ScoredQueue::remove(Ticket ticket) {
  order_.erase(std::ranges::find(order_, ticket));
  entries_.remove(ticket);
}

void ScoredQueue::take_back() {
  for (const Ticket ticket : order_) entries_[ticket].is_aside = false;
}

bool ScoredQueue::has_job_within(std::int32_t cores) const {
  return std::ranges::any_of(
      order_, [&](Ticket ticket) { return !entries_[ticket].is_aside && entries_[ticket].request.cores <= cores; });
}

Ticket ScoredQueue::next_that_fits(const Room& room, Time now, BackfillOrder order) {
  Ticket best = no_ticket;
  for (const Ticket ticket : in_order(now)) {
    const Entry& entry = entries_[ticket];
    if (entry.is_aside || !room.admits(entry.request.cores, now + entry.request.estimate)) continue;
    if (order == BackfillOrder::queue) return ticket;
    if (best == no_ticket || entry.request.estimate < entries_[best].request.estimate) best = ticket;
  }
  return best;
}

const std::vector<Ticket>& ScoredQueue::in_order(Time now) {
  if (sorted_ == now) return order_;
  for (const Ticket ticket : order_) {
    Entry& entry = entries_[ticket];
    if (entry.scored != now) entry.score = entry.bonus + score_(entry.request, entry.queued, now);
    entry.scored = now;
  }
  std::ranges::sort(order_, [&](Ticket a, Ticket b) { return precedes(a, b, now); });
  sorted_ = now;
  return order_;
}

}  // namespace gridwright
