#pragma once

#include <cstdint>
#include <vector>

#include <gridwright/batch/lanes.hpp>

namespace gridwright {

/// Waiting jobs in order of arrival. Jobs are sorted into lanes only once a search needs them, so FCFS pays for none.
class FifoQueue {
 public:
  static constexpr bool order_is_fixed = true;

  explicit FifoQueue(const PriorityWeights& /*weights*/) {}

  [[nodiscard]] std::size_t size() const { return waiting_; }
  [[nodiscard]] const Request& operator[](Ticket ticket) const { return line_[ticket - first_ticket_]; }

  Ticket push(Time /*now*/, Request request) {
    line_.emplace_back() = request;
    ++waiting_;
    return end_ticket() - 1;
  }

  void remove(Ticket ticket);

  [[nodiscard]] bool holds(Ticket ticket, Row job) const {
    return ticket >= head_ && ticket < end_ticket() && (*this)[ticket].cores > 0 && (*this)[ticket].job == job;
  }

  /// How many jobs wait before one. It takes no time for the job that it was last asked about.
  std::size_t ahead_of(Ticket ticket);

  /// The queue must not be empty.
  [[nodiscard]] Ticket head(Time /*now*/) const { return head_; }

  /// Calls `visit(ticket)` in queue order until it returns false.
  template <class Visitor>
  void visit_in_order(Time /*now*/, Visitor visit) {
    for (Ticket ticket = head_; ticket != end_ticket() && visit(ticket);) ticket = next_waiting(ticket + 1);
  }

  bool has_job_within(std::int32_t cores) {
    if (sorted_ != end_ticket()) sort_into_lanes();
    return lanes_.has_job_within(cores);
  }

  /// Call `has_job_within` first.
  [[nodiscard]] Ticket next_that_fits(const Room& room, Time now, BackfillOrder order) const;

  /// Hides a job that `next_that_fits` gave from further searches, until `take_back`.
  void set_aside(Ticket ticket);
  void take_back();

  /// Hides any job from `next_that_fits`, until it is shown again.
  void hide(Ticket ticket) {
    sort_into_lanes();
    show_as(ticket, hidden_length);
  }

  void show(Ticket ticket) { show_as(ticket, (*this)[ticket].estimate); }

  [[nodiscard]] static bool precedes(Ticket a, Ticket b, Time /*now*/) { return a < b; }

 private:
  /// The jobs of one width in order of arrival, under a tree of their least estimates.
  struct Jobs {
    std::vector<Ticket> tickets;
    std::vector<Seconds> least{forever, forever};  ///< Node i is over 2i and 2i+1; a job that has left is `forever`.
    std::size_t front = 0;

    [[nodiscard]] std::size_t leaves() const { return least.size() / 2; }
    void push(Ticket ticket, Seconds estimate);
    void set(Ticket ticket, Seconds estimate);
    void erase(Ticket ticket);
    void repack();
  };

  [[nodiscard]] Ticket end_ticket() const { return first_ticket_ + static_cast<Ticket>(line_.size()); }
  Ticket next_waiting(Ticket from);
  void sort_into_lanes();
  void show_as(Ticket ticket, Seconds estimate);

  /// From the oldest waiting job on, or from somewhat before. A job that has left has no cores, and in place of its
  /// row the ticket to skip to.
  std::vector<Request> line_;
  Ticket first_ticket_ = 0;
  Ticket head_ = 0;
  Ticket sorted_ = 0;  ///< Jobs before this one are in lanes.
  std::size_t waiting_ = 0;
  Ticket followed_ = 0;
  std::size_t ahead_of_followed_ = 0;

  Lanes<std::uint32_t> lanes_;
  std::vector<Jobs> lane_jobs_;
  std::vector<std::uint32_t> spare_lanes_;
  std::vector<Ticket> aside_;
};

}  // namespace gridwright
