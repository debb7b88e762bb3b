#include <algorithm>
#include <bit>

#include <gridwright/batch/fifo_queue.hpp>

namespace gridwright {

void FifoQueue::remove(Ticket ticket) {
  Request& request = line_[ticket - first_ticket_];
  if (ticket < sorted_) {
    auto& lane = lanes_.of_width(request.cores);
    Jobs& jobs = lane_jobs_[lane.jobs];
    jobs.erase(ticket);
    lane.shortest = jobs.least[1];
    if (lane.shortest == forever) {
      spare_lanes_.push_back(lane.jobs);
      lanes_.close(lane);
    }
  }
  request = {ticket + 1, 0, 0};
  --waiting_;
  ahead_of_followed_ -= ticket < followed_ ? 1 : 0;
  if (ticket != head_) return;

  head_ = next_waiting(head_);
  sorted_ = std::max(sorted_, head_);
  constexpr std::size_t least_worth_erasing = 256;
  if (const std::size_t gone = head_ - first_ticket_; gone > line_.size() / 2 && gone >= least_worth_erasing) {
    line_.erase(line_.begin(), line_.begin() + static_cast<std::ptrdiff_t>(gone));
    first_ticket_ = head_;
  }
}

std::size_t FifoQueue::ahead_of(Ticket ticket) {
  if (ticket == followed_) return ahead_of_followed_;
  followed_ = ticket;
  ahead_of_followed_ = 0;
  for (Ticket other = head_; other != ticket; other = next_waiting(other + 1)) ++ahead_of_followed_;
  return ahead_of_followed_;
}

Ticket FifoQueue::next_waiting(Ticket from) {
  Ticket ticket = from;
  while (ticket != end_ticket() && (*this)[ticket].cores == 0) ticket = (*this)[ticket].job;
  if (ticket != from) line_[from - first_ticket_].job = ticket;
  return ticket;
}

void FifoQueue::sort_into_lanes() {
  const auto open = [this] {
    if (spare_lanes_.empty()) {
      spare_lanes_.push_back(lane_jobs_.size());
      lane_jobs_.emplace_back();
    }
    const std::uint32_t jobs = spare_lanes_.back();
    spare_lanes_.pop_back();
    return jobs;
  };
  for (; sorted_ != end_ticket(); ++sorted_) {
    const Request& request = (*this)[sorted_];
    if (request.cores == 0) continue;
    auto& lane = lanes_.of_width(request.cores, open);
    lane_jobs_[lane.jobs].push(sorted_, request.estimate);
    lane.shortest = std::min(lane.shortest, request.estimate);
  }
}

Ticket FifoQueue::next_that_fits(const Room& room, Time now, BackfillOrder order) const {
  const auto first = [&](std::uint32_t lane, Seconds longest, Time until) {
    const Jobs& jobs = lane_jobs_[lane];
    const auto fits = [&](std::size_t node) {
      const Seconds length = jobs.least[node];
      return length <= longest && now + length <= until;
    };
    const std::size_t leaves = jobs.leaves();
    if (fits(leaves + jobs.front)) return jobs.tickets[jobs.front];
    std::size_t node = 1;
    while (node < leaves) node = 2 * node + (fits(2 * node) ? 0 : 1);
    return jobs.tickets[node - leaves];
  };
  return lanes_.next_that_fits(room, now, order, first, std::less());
}

void FifoQueue::set_aside(Ticket ticket) {
  aside_.push_back(ticket);
  show_as(ticket, hidden_length);
}

void FifoQueue::take_back() {
  for (const Ticket ticket : aside_) show(ticket);
  aside_.clear();
}

void FifoQueue::show_as(Ticket ticket, Seconds estimate) {
  auto& lane = lanes_.of_width((*this)[ticket].cores);
  lane_jobs_[lane.jobs].set(ticket, estimate);
  lane.shortest = lane_jobs_[lane.jobs].least[1];
}

void FifoQueue::Jobs::push(Ticket ticket, Seconds estimate) {
  if (tickets.size() == leaves()) repack();
  for (std::size_t node = leaves() + tickets.size(); node > 0 && least[node] > estimate; node /= 2)
    least[node] = estimate;
  tickets.push_back(ticket);
}

inline void FifoQueue::Jobs::set(Ticket ticket, Seconds estimate) {
  std::size_t node = leaves() + front;
  if (tickets[front] != ticket) {
    node += count_before(&tickets[front], tickets.size() - front, [ticket](Ticket other) { return other < ticket; });
  }
  for (Seconds value = estimate; node > 0 && least[node] != value; node /= 2) {
    least[node] = value;
    value = std::min(value, least[node ^ 1]);
  }
}

void FifoQueue::Jobs::erase(Ticket ticket) {
  set(ticket, forever);
  if (least[1] == forever) {
    tickets.clear();
    front = 0;
    least.resize(std::min<std::size_t>(least.size(), 8));
    return;
  }
  while (least[leaves() + front] == forever) ++front;
}

void FifoQueue::Jobs::repack() {
  std::size_t kept = 0;
  for (std::size_t i = front, first_leaf = leaves(); i < tickets.size(); ++i) {
    if (least[first_leaf + i] == forever) continue;
    tickets[kept] = tickets[i];
    least[kept++] = least[first_leaf + i];
  }
  tickets.resize(kept);
  front = 0;
  const std::size_t first_leaf = std::bit_ceil(2 * kept + 2);
  least.resize(kept);
  least.resize(2 * first_leaf, forever);
  std::copy_n(least.begin(), kept, &least[first_leaf]);
  for (std::size_t node = first_leaf - 1; node > 0; --node)
    least[node] = std::min(least[2 * node], least[2 * node + 1]);
}

}  // namespace gridwright
