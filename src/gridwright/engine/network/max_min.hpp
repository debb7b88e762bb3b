#pragma once

#include <limits>
#include <span>
#include <utility>
#include <vector>

#include <gridwright/core/slots.hpp>
#include <gridwright/core/time.hpp>
#include <gridwright/engine/network/indexed_heap.hpp>
#include <gridwright/model/platform/endpoint.hpp>

namespace gridwright {

/// Weighted max-min sharing of links among flows, kept up to date as flows come and go.
///
/// Every flow is a member of the link that is its bottleneck, and runs at its weight times that link's level. A link's
/// members advance on one clock, so a new level costs nothing per flow. After a change, each link that it concerns
/// sets its level to fill itself, takes over the flows that cross it at a higher level, and tells the links that its
/// own members cross. That ends, lowest bottleneck first, at the one solution.
///
/// A link with room to spare is not told of every change. It books some of that room for each large group of flows
/// that crosses it, and hears again only when the group's level passes the booking.
class MaxMin {
 public:
  using FlowId = std::uint32_t;

  struct Demand {
    LinkId link;
    double capacity;  ///< Taken if the link has no flows yet.
    double load;      ///< On the link, for each unit of the flow's rate.

    /// Only the largest load must fit. As in SimGrid, once it does all flows on the link stop rising.
    bool is_fat_pipe;
  };

  explicit MaxMin(std::size_t links) : constraint_of_(links, none) {}

  /// Changes take effect at this time, which must not fall, once `settle` is called.
  void set_time(Time now) { now_ = now; }

  /// A link may be demanded once. The flow needs a demand or a finite cap on its rate.
  FlowId add(std::span<const Demand> demands, double weight, double cap, double amount, std::uint32_t tag);
  void remove(FlowId id);
  void set_capacity(LinkId link, double capacity);

  void settle();

  /// When the first flow is done, at the rates of the last `settle`, and its tag. `Time::never()` if there is none.
  [[nodiscard]] Time next_due() const { return due_.empty() ? Time::never() : Time(due_.top().key); }
  [[nodiscard]] std::uint32_t next_tag() const { return flows_[constraints_[due_.top().id].members.top().id].tag; }

  [[nodiscard]] double rate(FlowId id) const { return constraints_[flows_[id].bottleneck].level * flows_[id].weight; }

  /// At a time that is not before the last change.
  [[nodiscard]] double amount_left(FlowId id, Time time) const;

 private:
  using Id = std::uint32_t;
  static constexpr Id none = std::numeric_limits<Id>::max();

  /// Levels that differ by less than this share count as equal, so that rounding cannot pass a flow to and fro.
  static constexpr double usual_tolerance = 1e-11;

  /// A link that has flows, or one flow's cap.
  struct Constraint {
    double capacity = 0;
    long double booked_load = 0;  ///< Of flows that are not its members.
    LinkId link = none;
    Id own = none;  ///< The crossing of its members.
    bool is_fat_pipe = false;
    std::uint64_t last_sweep = 0;
    bool is_unsettled = false;
    bool is_retimed = false;
    bool is_due = false;
    IndexedHeap visitors;        ///< The other crossings of it, the highest booking first.
    IndexedHeap loose_visitors;  ///< Those of them that are loose.

    double level = 0;
    double clock = 0;  ///< The level's integral over time.
    Time clock_read;
    IndexedHeap members;       ///< By the clock's reading at which each is done.
    IndexedHeap tight_visits;  ///< Its members' crossings of other constraints.
    IndexedHeap loose_visits;  ///< The lowest booking first.

    [[nodiscard]] double clock_at(Time time) const { return clock + level * (time - clock_read); }
  };

  /// The flows of one bottleneck on one constraint.
  struct Crossing {
    Id constraint;
    Id bottleneck;
    double booking;  ///< The bottleneck's level; if the crossing is loose, a bound on it.
    double weight = 0;
    double peak = 0;  ///< On a fat pipe, the largest weight, or a bound on it if `at_peak` is 0.
    Id at_peak = 0;
    Id first_use = none;
    bool is_loose = false;

    void count_peak(double use_weight) {
      if (use_weight > peak) at_peak = 0;
      if (use_weight < peak) return;
      peak = use_weight;
      ++at_peak;
    }
  };

  /// One flow on one constraint.
  struct Use {
    FlowId flow;
    Id constraint;
    double weight;
    Id next_of_flow;
    Id crossing = none;
    Id previous = none;
    Id next = none;
  };

  struct Flow {
    double weight;
    Id first_use;
    Id bottleneck;
    std::uint32_t tag;
  };

  Id open_constraint(LinkId link, double capacity, bool is_fat_pipe);
  void join(FlowId id, Id bottleneck, double amount, double first_level);
  void leave(FlowId id);
  Id crossing_of(Id constraint, Id bottleneck);
  void close_crossing(Id id);
  double peak_of(Id id);

  void book(Id id, double booking);
  void set_loose(Id id, bool is_loose);
  void check(Id id);
  void unsettle(Id constraint);
  void add_to_sweep(Id id);
  void retime(Id constraint);
  void update_due(Id id);

  void relax(Id id);
  void relax_fat_pipe(Id id);
  void take_over(Id crossing);
  void set_level(Id id, double level);
  void share_out_room(Id id);

  Time now_;
  double tolerance_ = usual_tolerance;
  std::vector<Id> constraint_of_;
  Slots<Constraint> constraints_;
  Slots<Crossing> crossings_;
  Slots<Use> uses_;
  Slots<Flow> flows_;
  IndexedHeap due_;
  std::vector<Id> unsettled_;                 ///< For the next sweep.
  std::vector<std::pair<double, Id>> sweep_;  ///< A heap, the lowest level first.
  std::uint64_t sweeps_ = 0;
  bool is_sweeping_ = false;
  std::vector<Id> retimed_;

  IndexedHeap::Positions among_members_;
  IndexedHeap::Positions among_visitors_;
  IndexedHeap::Positions among_loose_visitors_;
  IndexedHeap::Positions among_visits_;
  IndexedHeap::Positions among_due_;
};

}  // namespace gridwright
