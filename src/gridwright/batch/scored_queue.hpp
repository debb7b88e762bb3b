#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include <gridwright/batch/lanes.hpp>
#include <gridwright/core/slots.hpp>

namespace gridwright {

/// Waiting jobs in order of any function, with the interface of a RankedQueue. Nothing is known about the function, so
/// each instant at which the order matters costs a call for every job, and a sort.
class ScoredQueue {
 public:
  static constexpr bool order_is_fixed = false;

  explicit ScoredQueue(QueueScore score) : score_(std::move(score)) {}

  [[nodiscard]] std::size_t size() const { return order_.size(); }
  [[nodiscard]] const Request& operator[](Ticket ticket) const { return entries_[ticket].request; }

  Ticket push(Time now, Request request);
  void remove(Ticket ticket);
  Ticket head(Time now) { return in_order(now).front(); }

  template <class Visitor>
  void visit_in_order(Time now, Visitor visit) {
    for (const Ticket ticket : in_order(now)) {
      if (!visit(ticket)) return;
    }
  }

  /// Call `head` first.
  [[nodiscard]] bool precedes(Ticket a, Ticket b, Time /*now*/) const {
    return std::pair(-entries_[a].score, entries_[a].arrival) < std::pair(-entries_[b].score, entries_[b].arrival);
  }

  void set_aside(Ticket ticket) { entries_[ticket].is_aside = true; }
  void take_back();

  /// In the units of `PriorityWeights::score`.
  void set_bonus(Ticket ticket, double bonus) {
    entries_[ticket].bonus = bonus / hour;
    entries_[ticket].scored = sorted_ = Time::never();
  }

  template <class Function>
  void set_bonuses(Function bonus_of) {
    for (const Ticket ticket : order_) set_bonus(ticket, bonus_of(entries_[ticket].request));
  }

  [[nodiscard]] bool has_job_within(std::int32_t cores) const;
  Ticket next_that_fits(const Room& room, Time now, BackfillOrder order);

 private:
  struct Entry {
    Request request;
    Time queued;
    std::uint32_t arrival;
    double bonus = 0;
    double score = 0;
    Time scored = Time::never();
    bool is_aside = false;
  };

  const std::vector<Ticket>& in_order(Time now);

  QueueScore score_;
  Slots<Entry> entries_;
  std::vector<Ticket> order_;
  Time sorted_ = Time::never();
  std::uint32_t arrivals_ = 0;
};

}  // namespace gridwright
